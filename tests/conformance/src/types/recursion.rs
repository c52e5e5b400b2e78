//! Types that contain themselves.

mod a {
    contracts! { node: Node => { pub struct Node { a: u8, more: Vec<Node> } } }
}

mod b {
    contracts! { node: Node => { pub struct Node { b: String, more: Vec<Self> } } }
}

contracts! {
    through_vec: Folder => {
        /// A folder.
        pub struct Folder { name: String, #[deepseek(length(max = 3))] children: Vec<Folder> }
    }
    through_option: Chain => { pub struct Chain { id: u8, #[deepseek(description = "The next link")] next: Option<Box<Chain>> } }
    through_both: Family => { pub struct Family { parent: Option<Box<Family>>, children: Vec<Family>, #[serde(default)] friends: Vec<Family> } }
    through_an_enum: Expr => { pub enum Expr { Add(Box<Expr>, Box<Expr>), Not { inner: Box<Expr> }, Maybe(Option<Box<Expr>>), Number(i32) } }
    internally_tagged: Filter => { #[serde(tag = "op")] pub enum Filter { All { of: Vec<Filter> }, Not { filter: Box<Filter> }, Is { key: String } } }
    untagged: Json => { #[serde(untagged)] pub enum Json { List(Vec<Json>), Boxed { inner: Box<Json> }, Number(u8) } }
    untagged_branch: Branchy => {
        pub struct Branchy { next: Branch }
        #[serde(untagged)]
        pub enum Branch { More(Box<Branchy>), End(u8) }
    }
    mutual: Person => {
        pub struct Person { name: String, employer: Option<Company> }
        pub struct Company { staff: Vec<Person>, parent: Option<Box<Company>> }
    }
    newtype: Forest => { pub struct Forest(Vec<Forest>); }
    one_name_twice: Both => { pub struct Both { a: a::Node, b: b::Node } }
    generic: Tree<String> => { pub struct Tree<T> { leaf: T, children: Vec<Tree<T>>, twin: Option<Box<Self>> } }
    generic_enum: List<u8> => { pub enum List<T> { Cons { head: T, tail: Box<List<T>> }, Nil } }
    generic_twice: Trees => { pub struct Trees { a: Tree<u8>, b: Tree<i8>, c: Tree<Tree<bool>>, d: Option<List<String>> } }
    through_a_generic: Thread => {
        pub struct Thread { replies: Listing<Thread> }
        pub struct Listing<T> { entries: Vec<T> }
    }
    through_flatten: Widget => {
        pub struct Widget { id: u8, #[serde(flatten)] kind: WidgetKind }
        #[serde(tag = "kind")]
        pub enum WidgetKind { Frame { child: Box<Widget> }, Row { children: Vec<Widget> }, Label { text: String } }
    }
    from_another_crate: Shelf => { pub struct Shelf { theirs: other_crate::Node, ours: a::Node, boxed: other_crate::Carton<Shelf> } }
    flattened_generic: Garden => { pub struct Garden { size: u8, #[serde(flatten)] tree: Tree<bool> } }
}
