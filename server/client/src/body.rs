//! The body of a request.

use std::marker::PhantomData;

use bawwab_model::JsonObject;
use serde::{Serialize, Serializer};
use serde_json::json;

/// The JSON of a `T`, which [`body!`](crate::body) makes.
///
/// The compiler checks its fields' names. Their values are as people typed them, since the API
/// cleans and validates them, and names all that are wrong at once.
#[derive(Debug)]
pub struct Body<T>(JsonObject, PhantomData<fn() -> T>);

/// Makes a [`Body`], as a struct is written. With two types, it is one that both creates and
/// changes something.
///
/// ```
/// use bawwab_client::body;
/// use bawwab_model::{NewUser, UserPatch};
///
/// let shared = body!((NewUser, UserPatch) { name: "Layla", roles: ["approver"] });
/// let new = body!(NewUser { email: "layla@example.com", ..shared.for_new() });
/// assert_eq!(serde_json::json!(new)["name"], "Layla");
/// ```
///
/// A field that the type lacks does not compile:
///
/// ```compile_fail,E0609
/// use bawwab_model::UserPatch;
/// bawwab_client::body!(UserPatch { email: "layla@example.com" });
/// ```
#[macro_export]
macro_rules! body {
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
    (@has $name:ident $($field:ident)*) => { let _ = |_body: &$name| { $(let _ = &_body.$field;)* }; };
    (($new:ident, $patch:ident) { $($field:ident $(: $value:expr)?,)* ..$base:expr }) => {{
        $crate::body!(@has $new $($field)*);
        $crate::body!(@has $patch $($field)*);
        let body: $crate::Body<($new, $patch)> = $base;
        body$(.with(stringify!($field), &$crate::body!(@value $field $($value)?)))*
    }};
    ($name:ident { $($field:ident $(: $value:expr)?,)* ..$base:expr }) => {{
        $crate::body!(@has $name $($field)*);
        let body: $crate::Body<$name> = $base;
        body$(.with(stringify!($field), &$crate::body!(@value $field $($value)?)))*
    }};
    ($of:tt { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        $crate::body!($of { $($field $(: $value)?,)* ..Default::default() })
    };
}

impl<T> Body<T> {
    /// Takes fields whose names are known only at run time, such as those of a file's entry.
    pub fn unchecked(fields: JsonObject) -> Self {
        Self(fields, PhantomData)
    }

    /// Sets a field whose name is known only at run time.
    pub fn with(mut self, field: &str, value: &impl Serialize) -> Self {
        self.0.insert(field.to_owned(), json!(value));
        self
    }

    pub(crate) fn cast<U>(self) -> Body<U> {
        Body::unchecked(self.0)
    }

    pub(crate) fn into_fields(self) -> JsonObject {
        self.0
    }
}

impl<New, Patch> Body<(New, Patch)> {
    /// Uses the fields to create something.
    pub fn for_new(self) -> Body<New> {
        self.cast()
    }

    /// Uses the fields to change something.
    pub fn for_patch(self) -> Body<Patch> {
        self.cast()
    }
}

impl<T> Default for Body<T> {
    fn default() -> Self {
        Self::unchecked(JsonObject::new())
    }
}

impl<T: Serialize> From<&T> for Body<T> {
    fn from(value: &T) -> Self {
        Self::unchecked(json!(value).as_object_mut().map(std::mem::take).unwrap_or_default())
    }
}

impl<T> Serialize for Body<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
