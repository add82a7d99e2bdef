//! A cursor into JSON that knows its place, so that every complaint can name it.

use super::codes::Coded;
use super::document::Section;
use super::{LoadError, LoadErrorKind, Result};
use crate::Label;
use arrayvec::ArrayVec;
use serde_json::Value;
use std::fmt::{self, Display};

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A value, and the path to it. It displays as that path. A `null` counts as absent.
#[derive(Clone)]
pub(super) struct Json<'a> {
    value: &'a Value,
    /// Long enough for the deepest property of glTF and its extensions.
    path: ArrayVec<Step<'a>, 10>,
}

impl Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.iter().try_for_each(|step| match step {
            Step::Key(key) => write!(f, "/{key}"),
            Step::Index(index) => write!(f, "/{index}"),
        })
    }
}

impl<'a> Json<'a> {
    pub(super) fn root(value: &'a Value) -> Result<Self> {
        Self { value, path: ArrayVec::new() }.into_object()
    }

    pub(super) fn element(value: &'a Value, section: &'a str, index: usize) -> Result<Self> {
        let path = [Step::Key(section), Step::Index(index)].into_iter().collect();
        // tinygltf writes `null` for an object with no members.
        let json = Self { value, path };
        if value.is_null() { Ok(json) } else { json.into_object() }
    }

    fn child(&self, step: Step<'a>, value: &'a Value) -> Self {
        let mut path = self.path.clone();
        _ = path.try_push(step);
        Self { value, path }
    }

    pub(super) fn error(&self, kind: LoadErrorKind, message: impl Display) -> LoadError {
        LoadError::new(kind, self, message)
    }

    pub(super) fn expected(&self, what: &str) -> LoadError {
        let found = match self.value {
            Value::Array(items) => format!("an array of {}", items.len()),
            Value::Object(_) => "an object".to_owned(),
            other => other.to_string(),
        };
        self.error(LoadErrorKind::Schema, format_args!("expected {what}, found {found}"))
    }

    pub(super) fn into_object(self) -> Result<Self> {
        if self.value.is_object() { Ok(self) } else { Err(self.expected("an object")) }
    }

    pub(super) fn member(&self, key: &str) -> Option<Self> {
        let (key, value) = self.value.as_object()?.get_key_value(key)?;
        (!value.is_null()).then(|| self.child(Step::Key(key), value))
    }

    pub(super) fn needed(&self, key: &str) -> Result<Self> {
        let missing = || self.error(LoadErrorKind::Schema, format_args!("\"{key}\" is missing"));
        self.member(key).ok_or_else(missing)
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = self.value.as_object().into_iter().flatten().filter(|(_, v)| !v.is_null());
        members.map(|(key, value)| (key.as_str(), self.child(Step::Key(key), value)))
    }

    pub(super) fn parse<T: FromJson<'a>>(&self) -> Result<T> {
        T::from_json(self)
    }

    pub(super) fn optional<T: FromJson<'a>>(&self, key: &str) -> Result<Option<T>> {
        self.member(key).map(|member| member.parse()).transpose()
    }

    pub(super) fn required<T: FromJson<'a>>(&self, key: &str) -> Result<T> {
        self.needed(key)?.parse()
    }

    pub(super) fn or<T: FromJson<'a>>(&self, key: &str, default: T) -> Result<T> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    pub(super) fn object(&self, key: &str) -> Result<Option<Self>> {
        self.member(key).map(Self::into_object).transpose()
    }

    pub(super) fn extension(&self, name: &str) -> Result<Option<Self>> {
        self.object("extensions")?.map_or(Ok(None), |extensions| extensions.object(name))
    }

    /// The member at the end of a path of objects such as `a/b/c`.
    pub(super) fn find(&self, path: &str) -> Result<Option<Self>> {
        match path.split_once('/') {
            Some((key, rest)) => self.object(key)?.map_or(Ok(None), |object| object.find(rest)),
            None => Ok(self.member(path)),
        }
    }

    /// Reads each item of the array under `key`, which may be absent.
    pub(super) fn each<T>(&self, key: &str, read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        self.member(key).map_or(Ok(Vec::new()), |array| array.items(read))
    }

    pub(super) fn items<T>(&self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.as_array().ok_or_else(|| self.expected("an array"))?;
        let mut all = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            all.push(read(self.child(Step::Index(index), item))?);
        }
        Ok(all)
    }

    /// This value as an index into `section`.
    pub(super) fn index_into(&self, section: &Section<'_>) -> Result<u32> {
        section.check_index(self.parse()?).map_err(|error| error.at(self))
    }

    pub(super) fn index(&self, key: &str, section: &Section<'_>) -> Result<Option<u32>> {
        self.member(key).map(|member| member.index_into(section)).transpose()
    }

    /// An index that nothing much depends on, which tinygltf writes as -1 when there is none.
    pub(super) fn lax_index(&self, key: &str, section: &Section<'_>) -> Result<Option<u32>> {
        let member = self.member(key).filter(|member| member.value.as_i64() != Some(-1));
        member.map(|member| member.index_into(section)).transpose()
    }

    pub(super) fn label(&self) -> Result<Label> {
        Ok(Label {
            name: self.optional::<&str>("name")?.map(Box::from),
            extras: self.member("extras").map(|extras| extras.value.to_string().into()),
        })
    }
}

pub(super) trait FromJson<'a>: Sized {
    fn from_json(json: &Json<'a>) -> Result<Self>;
}

impl<'a> FromJson<'a> for &'a str {
    fn from_json(json: &Json<'a>) -> Result<Self> {
        json.value.as_str().ok_or_else(|| json.expected("a string"))
    }
}

impl FromJson<'_> for bool {
    fn from_json(json: &Json<'_>) -> Result<Self> {
        json.value.as_bool().ok_or_else(|| json.expected("true or false"))
    }
}

/// glTF lets an integer be written as `1.0` or `1e0`.
fn whole(value: &Value) -> Option<u64> {
    let float = || value.as_f64().filter(|float| *float >= 0.0 && float.fract() == 0.0);
    value.as_u64().or_else(|| Some(float()? as u64))
}

impl FromJson<'_> for usize {
    fn from_json(json: &Json<'_>) -> Result<Self> {
        let number = whole(json.value).ok_or_else(|| json.expected("a whole number from 0 up"))?;
        Ok(number.try_into().unwrap_or(usize::MAX))
    }
}

/// Always finite: exporters write the largest double for "no limit".
impl FromJson<'_> for f32 {
    fn from_json(json: &Json<'_>) -> Result<Self> {
        let number = json.value.as_f64().ok_or_else(|| json.expected("a number"))?;
        Ok((number as f32).clamp(f32::MIN, f32::MAX))
    }
}

impl FromJson<'_> for Vec<f32> {
    fn from_json(json: &Json<'_>) -> Result<Self> {
        json.items(|item| item.parse())
    }
}

impl<const N: usize> FromJson<'_> for [f32; N] {
    fn from_json(json: &Json<'_>) -> Result<Self> {
        let floats: Vec<f32> = json.parse()?;
        floats.try_into().map_err(|_| json.expected(&format!("an array of {N} numbers")))
    }
}

/// Within the range of 32 bits too, so that products of a few stay finite.
impl<const N: usize> FromJson<'_> for [f64; N] {
    fn from_json(json: &Json<'_>) -> Result<Self> {
        let numbers = json.items(|item| {
            let number = item.value.as_f64().ok_or_else(|| item.expected("a number"))?;
            Ok(number.clamp(f32::MIN.into(), f32::MAX.into()))
        })?;
        numbers.try_into().map_err(|_| json.expected(&format!("an array of {N} numbers")))
    }
}

/// One of the schema's enumerations, or `None` for a value that it does not define.
impl<T: Coded> FromJson<'_> for Option<T> {
    fn from_json(json: &Json<'_>) -> Result<Self> {
        let wrong_type = || json.expected(DEFINED);
        if T::IS_NAMED {
            return json.value.is_string().then(|| T::decode(json.value)).ok_or_else(wrong_type);
        }
        // The `gltf` crate would keep only the low 32 bits.
        let number = u32::try_from(whole(json.value).ok_or_else(wrong_type)?).ok();
        Ok(number.and_then(|number| T::decode(&number.into())))
    }
}

const DEFINED: &str = "one of the values that glTF defines";

impl Json<'_> {
    /// This value as an enumeration whose unknown values cannot be repaired.
    pub(super) fn choice<T: Coded>(&self) -> Result<T> {
        self.parse::<Option<T>>()?.ok_or_else(|| self.expected(DEFINED))
    }
}
