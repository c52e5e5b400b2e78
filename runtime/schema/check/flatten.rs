//! The rules for `#[serde(flatten)]`, and for enums that serde reads in the same way.

use super::common::{CheckResult, MAX_DEPTH, const_try};
use crate::schema::const_eval::{IdSet, each, hash};
use crate::schema::shape::{Field, Shape, field};
use crate::schema::view::View;

const NOT_FLATTENABLE: &str = "the keys of this type are to go into the enclosing object, so it must be a struct or an enum of objects, without `Option`; make it a named field instead";
const WIDE_INTEGER: &str = "serde cannot read `u128` or `i128` under `flatten`, an internal `tag` or `untagged`; use 64 bits, or a named field or another tagging";

/// How deep the search for wide integers goes. It leaves room within the evaluator's 128 frames.
const MAX_SEARCH_DEPTH: usize = 80;

/// The usual start of an FNV-1a hash.
const KEY_SEED: u64 = 0xcbf2_9ce4_8422_2325;

/// Rejects a shape that has no keys to put into another object.
pub(super) const fn check_flattenable(shape: &'static Shape) -> CheckResult {
    if is_flattenable(shape, 0) { Ok(()) } else { Err(NOT_FLATTENABLE) }
}

const fn is_flattenable(shape: &'static Shape, depth: usize) -> bool {
    let view = View::bare(shape);
    if view.nullable {
        return false;
    }

    match view.core {
        // Serde flattens a unit variant into a key with the value null.
        Shape::Object(_) | Shape::Choice { .. } => true,
        Shape::Union { variants, .. } => {
            each!(variant in variants => {
                if depth < MAX_DEPTH && !is_flattenable(variant.shape, depth + 1) {
                    return false;
                }
            });
            true
        }
        _ => false,
    }
}

/// Rejects a shape with a 128-bit integer anywhere inside. Serde first copies a flattened value
/// into a buffer, and that buffer has no such integers.
pub(super) const fn check_bufferable(shape: &Shape) -> CheckResult {
    if holds_wide_integer(shape, &mut IdSet::new(), 0) { Err(WIDE_INTEGER) } else { Ok(()) }
}

const fn holds_wide_integer(shape: &Shape, seen: &mut IdSet, depth: usize) -> bool {
    if depth > MAX_SEARCH_DEPTH {
        return false;
    }

    match shape {
        Shape::Integer(integer) => integer.max > u64::MAX as u128,
        Shape::Named(link) => {
            seen.insert(link.id) && holds_wide_integer(link.def().shape, seen, depth + 1)
        }
        Shape::Option(inner)
        | Shape::Ruled { inner, .. }
        | Shape::Checked { inner, .. }
        | Shape::List { item: inner, .. } => holds_wide_integer(inner, seen, depth + 1),
        _ => {
            each!(part in shape.parts() => {
                if holds_wide_integer(part.shape, seen, depth + 1) {
                    return true;
                }
            });
            false
        }
    }
}

/// A key or an alias that `flattened` shares with the fields `beside` it.
pub(super) const fn shared_key(
    beside: &[Field],
    flattened: &'static Shape,
) -> Option<&'static str> {
    let mut keys = KeyWalk { taken: IdSet::new(), pass: Pass::Record };
    each!(field in beside => {
        let recorded = keys.field(field, 0);
        debug_assert!(recorded.is_ok());
    });

    keys.pass = Pass::Compare;
    match keys.field(&field("", "", flattened).flattened(), 0) {
        Ok(()) => None,
        Err(SharedKey(key)) => Some(key),
    }
}

/// Visits every key that a field can put into its object.
///
/// The keys of one side are only recorded, and those of the other only compared, because the
/// variants of one enum may well share keys with each other.
struct KeyWalk {
    taken: IdSet,
    pass: Pass,
}

enum Pass {
    Record,
    Compare,
}

struct SharedKey(&'static str);

impl KeyWalk {
    const fn field(&mut self, member: &Field, depth: usize) -> Result<(), SharedKey> {
        if !member.flattened {
            const_try!(self.key(member.key.raw));
            each!(alias in member.aliases => const_try!(self.key(alias)));
            return Ok(());
        }
        if depth > MAX_DEPTH {
            return Ok(());
        }

        match View::bare(member.shape).core {
            Shape::Object(fields) | Shape::Choice { names: fields, .. } => {
                each!(inner in fields => const_try!(self.field(inner, depth + 1)));
            }
            Shape::Union { variants, .. } => each!(variant in variants => {
                let content = field("", "", variant.shape).flattened();
                const_try!(self.field(&content, depth + 1));
            }),
            _ => {}
        }
        Ok(())
    }

    const fn key(&mut self, key: &'static str) -> Result<(), SharedKey> {
        let id = hash(key, KEY_SEED);
        match self.pass {
            Pass::Record => {
                self.taken.insert(id);
                Ok(())
            }
            Pass::Compare if self.taken.contains(id) => Err(SharedKey(key)),
            Pass::Compare => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::shape::Tagging;

    const WITH_ID: &Shape = &Shape::Object(&[field("id", "", &Shape::Bool)]);
    const TWO_VARIANTS_WITH_ID: &Shape = &Shape::Union {
        tagging: Tagging::Untagged,
        variants: &[field("A", "", WITH_ID), field("B", "", WITH_ID)],
    };

    #[test]
    fn variants_may_share_a_key_with_each_other() {
        assert_eq!(shared_key(&[field("name", "", &Shape::Bool)], TWO_VARIANTS_WITH_ID), None);
    }

    #[test]
    fn an_alias_counts_as_a_key() {
        let beside = field("name", "", &Shape::Bool).aliases(&["id"]);
        assert_eq!(shared_key(&[beside], TWO_VARIANTS_WITH_ID), Some("id"));
    }
}
