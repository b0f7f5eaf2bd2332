//! A list that stays as the cache stored it until something reads it.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

#[derive(Debug)]
pub struct Lazy<T> {
    stored: Box<[u8]>,
    items: OnceLock<Vec<T>>,
}

impl<T> From<Vec<T>> for Lazy<T> {
    fn from(items: Vec<T>) -> Self {
        Self { stored: Box::default(), items: items.into() }
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items.get_or_init(|| postcard::from_bytes(&self.stored).expect("this build wrote it, under a checksum"))
    }
}

impl<'a, T: DeserializeOwned> IntoIterator for &'a Lazy<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_stdvec(&**self).map_err(ser::Error::custom)?)
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { stored: <&[u8]>::deserialize(deserializer)?.into(), items: OnceLock::new() })
    }
}
