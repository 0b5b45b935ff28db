//! Python values as JSON. What JSON cannot hold exactly is refused, never changed.
//!
//! It does not recurse, since a thread's stack may be small.

use novu_agents::host::limits::{BODY_BYTES, DELIVERY_BYTES, JSON_DEPTH};
use novu_agents::host::{Path, too_deep, too_large};
use novu_agents::{NovuError, Violation};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    IntoPyDict, PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyMemoryView,
    PySequence, PyString, PyTuple,
};
use serde_json::{Map, Number, Value, json};

use crate::error::{Error, Result, guarded};

/// Enough to show what is wrong, however many values share the fault.
const MOST_VIOLATIONS: usize = 100;
const LONE_SURROGATE: &str = "has half of a surrogate pair, which is not text; remove it or replace it";

type Object<'py> = Bound<'py, PyAny>;
type Member<'py> = PyResult<(Object<'py>, Object<'py>)>;
/// A member with its key, or an element.
type Item<'py> = PyResult<(Option<Object<'py>>, Object<'py>)>;

/// Reads dicts, lists, scalars and the generated dataclasses, in any mixture.
pub fn json(object: &Object<'_>) -> Result<Value> {
    Reader { open: Vec::new(), room: BODY_BYTES, violations: Vec::new() }.read(object)
}

/// Reads what may be larger than any request: a delivery, a run's event, or a test user's attachments.
pub fn large_json(object: &Object<'_>) -> Result<Value> {
    Reader { open: Vec::new(), room: 4 * DELIVERY_BYTES, violations: Vec::new() }.read(object)
}

/// Reads a string argument, which violations call `name`.
pub fn text(name: &str, string: &Bound<'_, PyString>) -> Result<String> {
    let refusal = |_| NovuError::from(Violation::new("json-value", name, LONE_SURROGATE));
    Ok(string.to_str().map_err(refusal)?.into())
}

struct Reader<'py> {
    /// The containers around the current value, outermost first.
    open: Vec<Container<'py>>,
    /// The core has the exact limit. This rough one spares us a copy of what is far past it.
    room: usize,
    violations: Vec<Violation>,
}

struct Container<'py> {
    object: Object<'py>,
    unread: Box<dyn Iterator<Item = Item<'py>> + 'py>,
    read: Value,
    /// The member that is being read.
    name: String,
}

/// `None` when the value is a container, which is now open.
type Begun = Result<Option<Value>>;

impl<'py> Reader<'py> {
    fn read(mut self, root: &Object<'py>) -> Result<Value> {
        let mut finished = self.value(root)?;
        while let Some(container) = self.open.last_mut() {
            let name = std::mem::take(&mut container.name);
            match (&mut container.read, finished) {
                (Value::Array(elements), Some(value)) => elements.push(value),
                (Value::Object(members), Some(value)) => _ = members.insert(name, value),
                _ => {}
            }
            finished = match container.unread.next().transpose()? {
                Some((Some(key), member)) => self.member(&key, &member)?,
                Some((None, element)) => self.value(&element)?,
                None => self.open.pop().map(|container| container.read),
            };
        }
        if self.violations.is_empty() { Ok(finished.unwrap_or_default()) } else { Err(self.refusal(None)) }
    }

    fn value(&mut self, object: &Object<'py>) -> Begun {
        // The shortest value, and a comma.
        self.spend(2)?;
        let scalar = if let Ok(string) = object.cast::<PyString>() {
            self.string(string)?.map(Value::from).ok_or(LONE_SURROGATE)
        } else if object.is_none() {
            Ok(Value::Null)
        } else if let Ok(flag) = object.cast::<PyBool>() {
            Ok(flag.is_true().into())
        } else if object.is_instance_of::<PyInt>() {
            let whole = object.extract::<i64>().map(Value::from);
            let whole = whole.or_else(|_| object.extract::<u64>().map(Value::from));
            whole.map_err(|_| "is an integer beyond 64 bits; send it as a string")
        } else if let Ok(float) = object.cast::<PyFloat>() {
            let number = Number::from_f64(float.value()).map(Value::from);
            number.ok_or("is NaN or infinite, which JSON cannot hold; send None or a string")
        } else if self.open.iter().any(|container| container.object.is(object)) {
            Err("contains itself; remove the cycle")
        } else {
            return self.container(object);
        };
        scalar.map(Some).or_else(|message| self.refuse(message))
    }

    fn container(&mut self, object: &Object<'py>) -> Begun {
        if self.open.len() + 1 >= JSON_DEPTH {
            return Err(self.refusal(Some(too_deep())));
        }
        if let Ok(dict) = object.cast_exact::<PyDict>() {
            // Reading a member may run Python code, and so let the dict change.
            self.members(object, dict.copy()?.into_iter().map(Ok))
        } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
            self.elements(object)
        } else if let Some(layout) = object.get_type().getattr_opt(intern!(object.py(), "_WIRE"))? {
            self.record(object, &layout)
        } else if let Some(pydantic) =
            object.get_type().getattr_opt(intern!(object.py(), "__pydantic_serializer__"))?
        {
            let options = [("mode", "json")].into_py_dict(object.py())?;
            self.value(&pydantic.call_method("to_python", (object,), Some(&options))?)
        } else if let Ok(mapping) = object.cast::<PyMapping>() {
            self.members(object, mapping.items()?.into_iter().map(|item| item.extract()))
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

    fn elements(&mut self, object: &Object<'py>) -> Begun {
        let (unread, read) = (Box::new(object.try_iter()?.map(|element| Ok((None, element?)))), json!([]));
        self.open.push(Container { object: object.clone(), unread, read, name: String::new() });
        Ok(None)
    }

    fn members(&mut self, object: &Object<'py>, items: impl Iterator<Item = Member<'py>> + 'py) -> Begun {
        let read = Map::with_capacity(items.size_hint().0.min(64)).into();
        let unread = Box::new(items.map(|item| item.map(|(key, member)| (Some(key), member))));
        self.open.push(Container { object: object.clone(), unread, read, name: String::new() });
        Ok(None)
    }

    /// A bad key is the fault of the whole container.
    fn member(&mut self, key: &Object<'py>, member: &Object<'py>) -> Begun {
        let name = match key.cast::<PyString>() {
            Ok(key) => self.string(key)?.ok_or_else(|| format!("has a key that {LONE_SURROGATE}")),
            Err(_) => Err(format!("has a key of type `{}`; make it a str", key.get_type().name()?)),
        };
        match name {
            Ok(name) => {
                self.open.last_mut().expect("a member has a container").name = name;
                self.value(member)
            }
            Err(message) => {
                self.open.pop();
                self.refuse(&message)
            }
        }
    }

    /// `layout` is a `Layout` of `novu_agents._wire`.
    fn record(&mut self, record: &Object<'py>, layout: &Object<'py>) -> Begun {
        let Ok((tags, fields)) = layout.extract::<(Bound<PyTuple>, Bound<PyTuple>)>() else {
            return self.refuse("has no JSON form; make it a dict");
        };
        let mut members = Vec::with_capacity(tags.len() + fields.len());
        for tag in tags {
            members.push((tag.get_item(0)?, tag.get_item(1)?));
        }
        for field in fields {
            let (attribute, name, absent): (Bound<PyString>, Object, Object) = field.extract()?;
            let value = record.getattr(attribute)?;
            members.extend((!value.is(&absent)).then_some((name, value)));
        }
        self.members(record, members.into_iter().map(Ok))
    }

    /// `None` for a string that UTF-8 cannot hold.
    fn string(&mut self, string: &Bound<'py, PyString>) -> Result<Option<String>> {
        // Counting characters is free, and encoding them is not.
        self.spend(string.len()?)?;
        Ok(string.to_str().ok().map(String::from))
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| self.refusal(Some(too_large())))?;
        Ok(())
    }

    /// Notes a fault in the current value and reads on, so that the caller learns of them together.
    fn refuse(&mut self, message: &str) -> Begun {
        let path = guarded(|| Ok(path_text(&Path::Root, &self.open)))?;
        self.violations.push(Violation::new("json-value", path, message));
        if self.violations.len() < MOST_VIOLATIONS { Ok(Some(Value::Null)) } else { Err(self.refusal(None)) }
    }

    fn refusal(&mut self, last: Option<Violation>) -> Error {
        NovuError::from(Vec::from_iter(self.violations.drain(..).chain(last))).into()
    }
}

fn path_text(parent: &Path<'_>, open: &[Container<'_>]) -> String {
    match open {
        [] => parent.to_string(),
        [Container { read: Value::Array(read), .. }, rest @ ..] => {
            path_text(&parent.element(read.len()), rest)
        }
        [Container { name, .. }, rest @ ..] => path_text(&parent.member(name), rest),
    }
}
