//! Reads one option from a dict of keywords. One of the wrong type is Python's own `TypeError`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::Result;
use crate::from_python;

pub type Keywords<'py> = Bound<'py, PyDict>;

pub fn value<'py, T: FromPyObjectOwned<'py>>(keywords: &Keywords<'py>, name: &str) -> Result<Option<T>> {
    let given = keywords.get_item(name)?.filter(|given| !given.is_none());
    let named =
        |error: PyErr| PyTypeError::new_err(format!("argument '{name}': {}", error.value(keywords.py())));
    Ok(given.map(|given| given.extract::<T>().map_err(|error| named(error.into()))).transpose()?)
}

pub fn text(keywords: &Keywords<'_>, name: &str) -> Result<Option<String>> {
    value(keywords, name)?.map(|text| from_python::text(name, &text)).transpose()
}

/// A `UnicodeEncodeError` would hold the string, which may be a secret, so the core judges it instead.
pub fn setting(keywords: &Keywords<'_>, name: &str) -> Result<Option<String>> {
    Ok(value::<Bound<PyString>>(keywords, name)?.map(|text| text.to_string_lossy().into_owned()))
}
