//! Says what a serialised value means, by reading the descriptor of its type.
//!
//! JSON alone does not tell a tuple from a list, a map from a struct, or a `Quote` from a struct
//! with the same keys. This file answers such questions, and finds which variant of an enum a piece
//! of JSON is. A new kind of shape needs a case in [`ShapeKind::of`], and nowhere else in scoring.

use deepseek_typed_runtime::{Field, Format, InvalidPart, Shape, Tagging};
use serde_json::{Map, Value};

/// The keys that a `Quote` serialises with.
const QUOTE_KEYS: [&str; 3] = ["text", "span", "occurrences"];

/// How many levels of a value are read to tell untagged variants apart. Without a limit, the cost
/// for a recursive enum would grow exponentially with the value's depth.
const FIT_DEPTH: usize = 5;

/// What scoring needs to know of a shape. Names, constraints, `Option` and `Checked` make no difference.
#[derive(Clone, Copy)]
pub(super) enum ShapeKind {
    Scalar(&'static Shape),
    Decimal,
    Quote,
    /// A field with `json_string`. Serde may write any JSON there, whose parts have the same shape.
    AnyJson(&'static Shape),
    /// An enum without data.
    Names(&'static [Field]),
    List(&'static Shape),
    Tuple {
        item: &'static Shape,
        len: usize,
    },
    Map {
        key: &'static Shape,
        value: &'static Shape,
    },
    Struct(&'static [Field]),
    Cited(&'static [Field]),
    Enum {
        tagging: Tagging,
        variants: &'static [Field],
    },
}

impl ShapeKind {
    pub fn of(shape: &'static Shape) -> Self {
        let shape = shape.present();
        match *shape {
            Shape::String(Some(syntax)) if syntax.format == Format::Decimal => Self::Decimal,
            Shape::String(Some(syntax)) if syntax.format == Format::Quote => Self::Quote,
            Shape::String(Some(syntax)) if syntax.format == Format::Json => Self::AnyJson(shape),
            Shape::Choice { names, .. } => Self::Names(names),
            Shape::List { item, size: Some(len), .. } => Self::Tuple { item, len },
            // The model writes a map as a list of entries, but serde writes it as an object.
            Shape::List { item: entry @ Shape::Object([key, value]), .. } if entry.is_entry() => {
                Self::Map { key: key.shape, value: value.shape }
            }
            Shape::List { item, .. } => Self::List(item),
            Shape::Object(fields) if shape.inheriting_value().is_some() => Self::Cited(fields),
            Shape::Object(fields) => Self::Struct(fields),
            Shape::Union { tagging, variants } => Self::Enum { tagging, variants },
            _ => Self::Scalar(shape),
        }
    }
}

/// The name that serde writes for a field or a variant.
pub(super) fn written_name(field: &Field) -> &'static str {
    field.written_as.unwrap_or(field.key.raw)
}

/// The keys of one object that the model can see, with flattened structs and enums opened up.
#[derive(Default)]
pub(super) struct VisibleKeys {
    keys: Vec<VisibleKey>,
    /// Whether some part of the object is not in the form that the descriptor gives.
    has_unknown_part: bool,
}

pub(super) struct VisibleKey {
    pub field: &'static Field,
    /// Whether the key is the name of a variant, and so means something even if its value is null.
    pub is_variant: bool,
}

impl VisibleKeys {
    /// `json` is an object, and `shape` is its struct or enum.
    pub fn of(shape: &'static Shape, json: &Value) -> Self {
        let mut keys = Self::default();
        keys.collect(shape, json, FIT_DEPTH);
        keys
    }

    fn collect(&mut self, shape: &'static Shape, json: &Value, depth: usize) {
        match ShapeKind::of(shape) {
            ShapeKind::Struct(fields) | ShapeKind::Cited(fields) => {
                for field in fields {
                    if field.flattened {
                        self.collect(field.shape, json, depth);
                    } else {
                        self.keys.push(VisibleKey { field, is_variant: false });
                    }
                }
            }
            ShapeKind::Enum { tagging, variants } => {
                match find_variant(tagging, variants, json, depth) {
                    Some(variant) if matches!(tagging, Tagging::External) => {
                        self.collect_variant_name(variant.shape, json);
                    }
                    Some(variant) => self.collect(variant.shape, json, depth),
                    None => self.has_unknown_part = true,
                }
            }
            // Flattened, a variant without data is written as `"Name": null`.
            ShapeKind::Names(_) => self.collect_variant_name(shape, json),
            ShapeKind::Scalar(Shape::Null) => {}
            _ => self.has_unknown_part = true,
        }
    }

    fn collect_variant_name(&mut self, variant: &'static Shape, json: &Value) {
        match variant_names(variant).iter().find(|name| json.get(written_name(name)).is_some()) {
            Some(field) => self.keys.push(VisibleKey { field, is_variant: true }),
            None => self.has_unknown_part = true,
        }
    }

    pub fn get(&self, name: &str) -> Option<&VisibleKey> {
        self.keys.iter().find(|key| written_name(key.field) == name)
    }

    /// Whether every other key of the object must be a hidden field.
    ///
    /// That is not so if the type is written in another form than it is read in, as with a
    /// handwritten `Serialize` or `#[serde(from)]`. It shows in a missing field that a derived
    /// `Serialize` would have written. The other keys then hold the value, and must be scored.
    pub fn account_for(&self, object: &Map<String, Value>) -> bool {
        let mut required = self.keys.iter().filter(|key| !key.field.skippable);
        !self.has_unknown_part && required.all(|key| object.contains_key(written_name(key.field)))
    }
}

/// The names that stand for one variant of an externally tagged enum. The descriptor groups all
/// variants without data as one.
fn variant_names(variant: &'static Shape) -> &'static [Field] {
    match ShapeKind::of(variant) {
        ShapeKind::Names(names) | ShapeKind::Struct(names) => names,
        _ => &[],
    }
}

/// Looks through untagged enums, to the shape of the variant that `json` is.
pub(super) fn shape_of_value(shape: &'static Shape, json: &Value) -> Option<&'static Shape> {
    let ShapeKind::Enum { tagging: Tagging::Untagged, variants } = ShapeKind::of(shape) else {
        return Some(shape);
    };
    let variant = find_variant(Tagging::Untagged, variants, json, FIT_DEPTH)?;
    shape_of_value(variant.shape, json)
}

fn find_variant(
    tagging: Tagging,
    variants: &'static [Field],
    json: &Value,
    depth: usize,
) -> Option<&'static Field> {
    match tagging {
        Tagging::Key(tag) => variants.iter().find(|variant| json[tag] == written_name(variant)),
        Tagging::External => variants.iter().find(|variant| {
            let mut names = variant_names(variant.shape).iter().map(written_name);
            names.any(|name| json == name || json.get(name).is_some())
        }),
        // `max_by_key` takes the last of equals, and serde takes the first.
        Tagging::Untagged => {
            variants.iter().rev().max_by_key(|variant| fit(variant.shape, json, depth))
        }
    }
}

/// What a part of the JSON adds to a fit if the shape has a place for it.
const FITS: i64 = 1;

/// What it adds if the shape rules it out. This outweighs any number of parts that fit.
const CONTRADICTS: i64 = -(1 << 20);

/// How well `json` fits `shape`.
///
/// The first untagged variant that could read the JSON is not always the one that wrote it. With
/// `enum { A { x }, B { x, y } }`, taking `A` for `{"x": 1, "y": 2}` would hide `y`. So the variant
/// that explains the most is taken.
fn fit(shape: &'static Shape, json: &Value, depth: usize) -> i64 {
    let Some(depth) = depth.checked_sub(1) else {
        return 0;
    };

    // An invalid part says nothing about the shape that it should have had.
    if InvalidPart::from_stored(json).is_some() {
        return 0;
    }

    match (ShapeKind::of(shape), json) {
        (ShapeKind::AnyJson(_), _) => 0,
        (_, Value::Null) => verdict(shape.takes_null()),
        (ShapeKind::Enum { tagging: Tagging::Untagged, variants }, _) => {
            let fits = variants.iter().map(|variant| fit(variant.shape, json, depth));
            fits.max().unwrap_or(CONTRADICTS)
        }
        (
            ShapeKind::Struct(_) | ShapeKind::Cited(_) | ShapeKind::Enum { .. },
            Value::Object(object),
        ) => {
            let mut keys = VisibleKeys::default();
            keys.collect(shape, json, depth);
            fit_of_object(&keys, object, depth)
        }
        (ShapeKind::Enum { tagging, variants }, _) => {
            verdict(find_variant(tagging, variants, json, depth).is_some())
        }
        (ShapeKind::Names(names), _) => {
            verdict(names.iter().any(|name| json == written_name(name)))
        }
        (ShapeKind::Tuple { len, .. }, Value::Array(items)) if items.len() != len => CONTRADICTS,
        (ShapeKind::List(item) | ShapeKind::Tuple { item, .. }, Value::Array(items)) => {
            FITS + items.iter().map(|json| fit(item, json, depth)).sum::<i64>()
        }
        (ShapeKind::Map { value, .. }, Value::Object(entries)) => {
            entries.values().map(|json| fit(value, json, depth)).sum()
        }
        // As much as a struct would get: each key fits, and so does its value.
        (ShapeKind::Quote, Value::Object(object)) if is_stored_quote(object) => {
            2 * FITS * QUOTE_KEYS.len() as i64
        }
        (ShapeKind::Decimal, Value::String(text)) => verdict(Format::Decimal.accepts(text)),
        (ShapeKind::Decimal, Value::Number(_))
        | (ShapeKind::Scalar(Shape::Bool), Value::Bool(_))
        | (ShapeKind::Scalar(Shape::String(_)), Value::String(_))
        | (ShapeKind::Scalar(Shape::Integer(_) | Shape::Float { .. }), Value::Number(_)) => FITS,
        _ => CONTRADICTS,
    }
}

fn fit_of_object(keys: &VisibleKeys, object: &Map<String, Value>, depth: usize) -> i64 {
    let mut total = if keys.account_for(object) { 0 } else { CONTRADICTS };
    for (name, json) in object {
        if let Some(key) = keys.get(name) {
            total += FITS + fit(key.field.shape, json, depth);
        }
    }
    total
}

fn verdict(fits: bool) -> i64 {
    if fits { FITS } else { CONTRADICTS }
}

/// Whether the object has the keys of a serialised `Quote`, and no others.
pub(super) fn is_stored_quote(object: &Map<String, Value>) -> bool {
    object.len() == QUOTE_KEYS.len() && QUOTE_KEYS.iter().all(|key| object.contains_key(*key))
}
