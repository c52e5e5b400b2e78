//! Serves a toolset to any MCP client, through rmcp, on standard input and output.
//!
//! `definitions` describes the tools. `parse_call` reads each call with the same repairs and checks
//! as a chat does. No model is asked here, so it needs no key.
//!
//! ```sh
//! cargo run --manifest-path examples/mcp-server/Cargo.toml
//! ```

use deepseek_typed::prelude::*;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::Value;

const CENTS_PER_HINGE: u32 = 250;

/// Gives the price of some hinges.
#[derive(Deserialize, DeepSeekTool)]
struct QuotePrice {
    #[deepseek(range(min = 1, max = 99))]
    quantity: u32,
    /// In percent, if the customer has one
    #[deepseek(range(max = 50))]
    discount: Option<u32>,
}

/// Gives the shop's opening hours.
#[derive(Deserialize, DeepSeekTool)]
struct OpeningHours {}

#[derive(Toolset)]
enum ShopTools {
    Price(QuotePrice),
    Hours(OpeningHours),
}

fn run(call: ShopTools) -> String {
    match call {
        ShopTools::Price(QuotePrice { quantity, discount }) => {
            let percent_to_pay = 100 - discount.unwrap_or(0);
            format!("{} cents", quantity * CENTS_PER_HINGE * percent_to_pay / 100)
        }
        ShopTools::Hours(_) => "Monday to Friday, from 9 to 5".to_owned(),
    }
}

struct Shop;

impl ServerHandler for Shop {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut tools = Vec::new();
        for tool in ShopTools::definitions() {
            let schema: JsonObject = serde_json::from_str(tool.schema())
                .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
            tools.push(Tool::new(tool.name(), tool.description(), schema));
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default()).to_string();
        let result = match ShopTools::parse_call(&request.name, &arguments) {
            Ok(call) => CallToolResult::success(vec![ContentBlock::text(run(call))]),
            // As a result, and not as an error of the protocol, this reaches the model.
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Shop.serve(rmcp::transport::stdio()).await?;
    server.waiting().await?;
    Ok(())
}
