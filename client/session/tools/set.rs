//! The members of a toolset, as a value that const code can check.
//!
//! `#[derive(Toolset)]` writes a [`Set`], and one call of [`Set::check`] for each variant. So two
//! tools of one name are a compile error at the second of them.

use deepseek_typed_runtime::{Buffer, Tool, each};

use super::definition::ToolDefinition;

/// The most tools that DeepSeek takes in one request.
pub(crate) const MAX_TOOLS: usize = 128;

/// The tools of a [`Toolset`](trait@crate::Toolset).
pub enum Set {
    /// One derived tool.
    One {
        /// The name that the model calls it by.
        name: &'static str,
        /// The hash of `name`. Const code compares this, which takes far fewer steps.
        name_hash: u64,
        /// Whether a call waits for a person.
        needs_approval: bool,
        /// Gives the tool's texts. It is a function, so that checking names renders none of them.
        tool: fn() -> &'static Tool,
        /// Describes the tool for other frameworks. It is a function for the same reason.
        definition: fn() -> ToolDefinition,
    },
    /// The sets of an enum's variants.
    Many(&'static [Set]),
    /// The place for tools that are added at run time: a variant marked `#[deepseek(other)]`.
    Other,
}

impl Set {
    /// Every derived tool, in the order of declaration.
    pub(crate) fn tools(&self) -> Vec<&'static Tool> {
        match self {
            Self::One { tool, .. } => vec![tool()],
            Self::Many(sets) => sets.iter().flat_map(Self::tools).collect(),
            Self::Other => Vec::new(),
        }
    }

    /// The definition of every derived tool, in the order of declaration.
    pub(super) fn definitions(&self) -> Vec<ToolDefinition> {
        match self {
            Self::One { definition, .. } => vec![definition()],
            Self::Many(sets) => sets.iter().flat_map(Self::definitions).collect(),
            Self::Other => Vec::new(),
        }
    }

    /// Whether the tool with exactly this name is marked `needs_approval`.
    #[cfg(feature = "client")]
    pub(crate) fn needs_approval(&self, tool: &str) -> bool {
        match self {
            Self::One { name, needs_approval, .. } => *needs_approval && *name == tool,
            Self::Many(sets) => sets.iter().any(|set| set.needs_approval(tool)),
            Self::Other => false,
        }
    }

    /// Whether the set has a place for tools that are added at run time.
    pub(crate) const fn takes_other_tools(&self) -> bool {
        self.count_equal_to(&Self::Other) > 0
    }

    /// Checks the variant at `index` against those before it, and fails the build if they clash.
    #[track_caller]
    pub const fn check(variants: &'static [Self], index: usize) {
        let (up_to_here, _) = variants.split_at(index + 1);
        let so_far = Self::Many(up_to_here);
        assert!(
            so_far.count_tools() <= MAX_TOOLS,
            "a request takes at most 128 tools; split this toolset"
        );
        variants[index].check_unique_in(&so_far);
    }

    #[track_caller]
    const fn check_unique_in(&self, all: &Self) {
        match self {
            Self::Many(sets) => each!(set in sets => set.check_unique_in(all)),
            Self::One { name, .. } => {
                if all.count_equal_to(self) > 1 {
                    let remedy = "`; rename one with `#[deepseek(name = \"..\")]`";
                    Buffer::fail(&["two tools are named `", name, remedy]);
                }
            }
            Self::Other => {
                assert!(all.count_equal_to(self) == 1, "two variants are marked `other`; keep one");
            }
        }
    }

    const fn count_tools(&self) -> usize {
        match self {
            Self::One { .. } => 1,
            Self::Other => 0,
            Self::Many(sets) => {
                let mut count = 0;
                each!(set in sets => count += set.count_tools());
                count
            }
        }
    }

    /// How many members are a tool of `member`'s name, or are `Other` as `member` is.
    const fn count_equal_to(&self, member: &Self) -> usize {
        match (self, member) {
            (Self::Many(sets), _) => {
                let mut count = 0;
                each!(set in sets => count += set.count_equal_to(member));
                count
            }
            (Self::One { name_hash: ours, .. }, Self::One { name_hash: theirs, .. })
                if *ours == *theirs =>
            {
                1
            }
            (Self::Other, Self::Other) => 1,
            _ => 0,
        }
    }
}
