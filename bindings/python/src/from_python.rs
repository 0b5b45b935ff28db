//! Python values as JSON. What JSON cannot hold exactly is refused, never changed.

use novu_agents::Violation;
use novu_agents::bindings::limits::{BODY_BYTES, JSON_DEPTH};
use novu_agents::bindings::{DELIVERY_BYTES, Path, too_deep, too_large};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyMemoryView, PySequence,
    PyString, PyTuple,
};
use serde_json::{Map, Number, Value};

use crate::error::{Error, Result};

/// Enough to show what is wrong, however many values share the fault.
const MOST_VIOLATIONS: usize = 100;
const LONE_SURROGATE: &str = "has half of a surrogate pair, which is not text; remove it or replace it";

type Object<'py> = Bound<'py, PyAny>;

/// Reads dicts, lists, scalars and the generated dataclasses, in any mixture.
pub fn json(object: &Object<'_>) -> Result<Value> {
    read(object, BODY_BYTES)
}

/// Reads what may be larger than any request: a delivery, or a test user's attachments.
pub fn large_json(object: &Object<'_>) -> Result<Value> {
    read(object, 4 * DELIVERY_BYTES)
}

fn read(object: &Object<'_>, room: usize) -> Result<Value> {
    let mut reader = Reader { path: Vec::new(), parents: Vec::new(), room, violations: Vec::new() };
    match reader.value(object) {
        Ok(value) if reader.violations.is_empty() => Ok(value),
        Ok(_) | Err(Stop::Refused) => Err(Error::Novu(reader.violations.into())),
        Err(Stop::Raised(error)) => Err(error.into()),
    }
}

/// Reads a string argument, which violations call `name`.
pub fn text(name: &str, string: &Bound<'_, PyString>) -> Result<String> {
    Ok(string.to_str().map_err(|_| Violation::new("json-value", name, LONE_SURROGATE))?.into())
}

struct Reader<'py> {
    path: Vec<Step<'py>>,
    /// The containers that are open, to find a cycle.
    parents: Vec<Object<'py>>,
    /// The core has the exact limit. This rough one spares us a copy of what is far past it.
    room: usize,
    violations: Vec<Violation>,
}

enum Step<'py> {
    Member(Bound<'py, PyString>),
    Element(usize),
}

enum Stop {
    Refused,
    /// By a container of the caller's own.
    Raised(PyErr),
}

impl From<PyErr> for Stop {
    fn from(error: PyErr) -> Self {
        Self::Raised(error)
    }
}

type Read<T = Value> = std::result::Result<T, Stop>;

impl<'py> Reader<'py> {
    fn value(&mut self, object: &Object<'py>) -> Read {
        // The shortest value, and a comma.
        self.spend(2)?;
        if let Ok(string) = object.cast::<PyString>() {
            self.string(string)?.map_or_else(|| self.refuse(LONE_SURROGATE), |text| Ok(text.into()))
        } else if object.is_none() {
            Ok(Value::Null)
        } else if let Ok(flag) = object.cast::<PyBool>() {
            Ok(flag.is_true().into())
        } else if object.is_instance_of::<PyInt>() {
            let whole = object.extract::<i64>().map(Value::from);
            let whole = whole.or_else(|_| object.extract::<u64>().map(Value::from));
            whole.or_else(|_| self.refuse("is an integer beyond 64 bits; send it as a string"))
        } else if let Ok(float) = object.cast::<PyFloat>() {
            match Number::from_f64(float.value()) {
                Some(number) => Ok(number.into()),
                None => self.refuse("is NaN or infinite, which JSON cannot hold; send None or a string"),
            }
        } else if self.parents.iter().any(|parent| parent.is(object)) {
            self.refuse("contains itself; remove the cycle")
        } else {
            self.parents.push(object.clone());
            let value = self.container(object);
            self.parents.pop();
            value
        }
    }

    fn container(&mut self, object: &Object<'py>) -> Read {
        if self.parents.len() >= JSON_DEPTH {
            return self.stop(too_deep());
        }
        if let Ok(dict) = object.cast_exact::<PyDict>() {
            self.members(dict.iter().map(Ok))
        } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
            self.elements(object)
        } else if let Some(layout) = object.get_type().getattr_opt(intern!(object.py(), "_WIRE"))? {
            self.record(object, &layout)
        } else if object.cast::<PyMapping>().is_ok() {
            self.members(object.call_method0("items")?.try_iter()?.map(|item| item?.extract()))
        } else if object.is_instance_of::<PyBytes>()
            || object.is_instance_of::<PyByteArray>()
            || object.is_instance_of::<PyMemoryView>()
        {
            self.refuse("is bytes, which JSON cannot hold; decode them, or use `OutgoingFile.from_bytes`")
        } else if object.cast::<PySequence>().is_ok() {
            self.elements(object)
        } else {
            let name = object.get_type().name()?;
            self.refuse(&format!(
                "is of type `{name}`, which has no JSON form; make it a dict, list, str or number"
            ))
        }
    }

    fn elements(&mut self, sequence: &Object<'py>) -> Read {
        let elements = sequence.try_iter()?.enumerate();
        elements.map(|(index, element)| self.below(Step::Element(index), &element?)).collect()
    }

    fn members(&mut self, items: impl Iterator<Item = PyResult<(Object<'py>, Object<'py>)>>) -> Read {
        let mut members = Map::with_capacity(items.size_hint().0.min(64));
        for item in items {
            let (key, member) = item?;
            let Ok(key) = key.cast::<PyString>() else {
                return self
                    .refuse(&format!("has a key of type `{}`; make it a str", key.get_type().name()?));
            };
            let Some(name) = self.string(key)? else {
                return self.refuse(&format!("has a key that {LONE_SURROGATE}"));
            };
            members.insert(name, self.below(Step::Member(key.clone()), &member)?);
        }
        Ok(members.into())
    }

    /// `layout` is a `Layout` of `novu_agents._wire`.
    fn record(&mut self, record: &Object<'py>, layout: &Object<'py>) -> Read {
        let Ok((tags, fields)) = layout.extract::<(Bound<PyTuple>, Bound<PyTuple>)>() else {
            return self.refuse("has no JSON form; make it a dict");
        };
        let tags = tags.iter().map(|tag| {
            let (name, value, _is_required): (Object, Object, Object) = tag.extract()?;
            Ok(Some((name, value)))
        });
        let fields = fields.iter().map(|field| {
            let (attribute, name, absent): (Bound<PyString>, Object, Object) = field.extract()?;
            let value = record.getattr(attribute)?;
            Ok((!value.is(&absent)).then_some((name, value)))
        });
        self.members(tags.chain(fields).filter_map(PyResult::transpose))
    }

    fn below(&mut self, step: Step<'py>, object: &Object<'py>) -> Read {
        self.path.push(step);
        let value = self.value(object);
        self.path.pop();
        value
    }

    /// `None` for a string that UTF-8 cannot hold.
    fn string(&mut self, string: &Bound<'py, PyString>) -> Read<Option<String>> {
        // Counting characters is free, and encoding them is not.
        self.spend(string.len()?)?;
        Ok(string.to_str().ok().map(String::from))
    }

    fn spend(&mut self, bytes: usize) -> Read<()> {
        let Some(room) = self.room.checked_sub(bytes) else {
            return self.stop(too_large());
        };
        self.room = room;
        Ok(())
    }

    /// Notes a fault in the current value and reads on, so that the caller learns of them together.
    fn refuse(&mut self, message: &str) -> Read {
        self.violations.push(Violation::new("json-value", path_text(&Path::Root, &self.path), message));
        if self.violations.len() < MOST_VIOLATIONS { Ok(Value::Null) } else { Err(Stop::Refused) }
    }

    fn stop<T>(&mut self, violation: Violation) -> Read<T> {
        self.violations.push(violation);
        Err(Stop::Refused)
    }
}

fn path_text(parent: &Path<'_>, steps: &[Step<'_>]) -> String {
    match steps {
        [] => parent.to_string(),
        [Step::Element(index), rest @ ..] => path_text(&parent.element(*index), rest),
        [Step::Member(name), rest @ ..] => path_text(&parent.member(name.to_str().unwrap_or_default()), rest),
    }
}
