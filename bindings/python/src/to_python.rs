//! JSON as Python's own dicts, lists and scalars. It does not recurse, since a thread's stack may be small.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde_json::Value;

type Object<'py> = Bound<'py, PyAny>;

pub struct Json(pub Value);

impl<'py> IntoPyObject<'py> for Json {
    type Target = PyAny;
    type Output = Object<'py>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let mut unfilled = Vec::new();
        let root = begin(py, self.0, &mut unfilled)?;
        while let Some((container, value)) = unfilled.pop() {
            if let Value::Object(members) = value {
                for (name, member) in members {
                    container.set_item(name, begin(py, member, &mut unfilled)?)?;
                }
            } else if let Value::Array(elements) = value {
                for element in elements {
                    container.cast::<PyList>()?.append(begin(py, element, &mut unfilled)?)?;
                }
            }
        }
        Ok(root)
    }
}

/// A scalar, or an empty container that joins `unfilled`.
fn begin<'py>(
    py: Python<'py>,
    value: Value,
    unfilled: &mut Vec<(Object<'py>, Value)>,
) -> PyResult<Object<'py>> {
    let container = match &value {
        Value::Null => return Ok(py.None().into_bound(py)),
        Value::Bool(flag) => return flag.into_bound_py_any(py),
        Value::Number(number) if number.is_i64() => return number.as_i64().into_bound_py_any(py),
        Value::Number(number) if number.is_u64() => return number.as_u64().into_bound_py_any(py),
        Value::Number(number) => return number.as_f64().into_bound_py_any(py),
        Value::String(text) => return text.into_bound_py_any(py),
        Value::Array(_) => PyList::empty(py).into_any(),
        Value::Object(_) => PyDict::new(py).into_any(),
    };
    unfilled.push((container.clone(), value));
    Ok(container)
}
