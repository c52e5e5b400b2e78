//! Writes compact JSON in exactly the order of the calls.
//!
//! A `serde_json::Value` cannot hold a request. It would sort the keys, and so reorder the fields
//! that the model reads in a schema. This writer pastes a schema's text in without parsing it.

use serde::Serialize;

/// Room for a typical prompt with its schema, so that most bodies are allocated once.
const INITIAL_CAPACITY: usize = 2048;

/// JSON text under construction. It puts in the commas by itself.
pub(super) struct JsonWriter {
    bytes: Vec<u8>,
}

impl JsonWriter {
    /// Starts a document whose root is an object.
    pub(super) fn start_root() -> Self {
        let mut bytes = Vec::with_capacity(INITIAL_CAPACITY);
        bytes.push(b'{');
        Self { bytes }
    }

    /// Closes the root object.
    pub(super) fn finish(mut self) -> Vec<u8> {
        self.bytes.push(b'}');
        self.bytes
    }

    /// Writes the key of a member. The next call must write its value.
    #[inline(never)]
    pub(super) fn key(&mut self, key: &str) -> &mut Self {
        self.value(key);
        self.push(b':');
        self
    }

    /// Writes a key and its value.
    pub(super) fn member(&mut self, key: &str, value: impl Serialize) {
        self.key(key).value(value);
    }

    /// Writes a string, a number, a `bool` or a `Value`.
    #[inline(never)]
    pub(super) fn value(&mut self, value: impl Serialize) {
        self.separate();
        let written = serde_json::to_writer(&mut self.bytes, &value);
        debug_assert!(written.is_ok(), "these types always serialise, and a `Vec` takes any write");
    }

    /// Writes a value that is JSON text already.
    #[inline(never)]
    pub(super) fn raw(&mut self, json: &str) {
        self.separate();
        self.bytes.extend_from_slice(json.as_bytes());
    }

    pub(super) fn object(&mut self, write_members: impl FnOnce(&mut Self)) {
        self.raw("{");
        write_members(self);
        self.push(b'}');
    }

    pub(super) fn array(&mut self, write_items: impl FnOnce(&mut Self)) {
        self.raw("[");
        write_items(self);
        self.push(b']');
    }

    #[inline(never)]
    fn push(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    /// Writes a comma, unless what follows is the first thing in its container or a key's value.
    fn separate(&mut self) {
        if !matches!(self.bytes.last(), Some(b'{' | b'[' | b':')) {
            self.push(b',');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::JsonWriter;

    #[test]
    fn members_keep_their_order_and_get_their_commas() {
        let mut json = JsonWriter::start_root();
        json.member("z", "ends in {");
        json.key("a").array(|json| {
            json.object(|_| {});
            json.value(1);
        });
        json.key("schema").raw(r#"{"y": 1, "x": 2}"#);

        let expected = r#"{"z":"ends in {","a":[{},1],"schema":{"y": 1, "x": 2}}"#;
        assert_eq!(json.finish(), expected.as_bytes());
    }
}
