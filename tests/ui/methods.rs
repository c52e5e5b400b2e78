use deepseek_typed::prelude::*;

struct Shop;

#[deepseek_typed::tools(Mistaken)]
impl Shop {
    /// A tool.
    fn größe(&self) {}

    /// A tool.
    fn find(&self, #[deepseek(range(min = 1))] _name: String) {}

    /// A tool.
    fn close(self) {}
}

#[deepseek_typed::tools(Till)]
impl Shop {
    /// A tool.
    fn pay(&self) {}
}

#[deepseek_typed::tools(Desk)]
impl Shop {
    /// A tool.
    #[deepseek(name = "pay")]
    fn settle(&self) {}
}

#[derive(Toolset)]
enum All {
    #[deepseek(flatten)]
    Till(Till),
    #[deepseek(flatten)]
    Desk(Desk),
}

fn main() {}
