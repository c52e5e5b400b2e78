use deepseek_typed::prelude::*;

struct Shop;

#[deepseek_typed::tools(Mistaken)]
impl Shop {
    fn größe(&self) {}

    fn find(&self, #[deepseek(range(min = 1))] _name: String) {}

    fn close(self) {}
}

#[deepseek_typed::tools(Till)]
impl Shop {
    fn pay(&self) {}
}

#[deepseek_typed::tools(Desk)]
impl Shop {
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
