//! The core's lists, a page at a time.

use std::sync::Arc;

use novu_agents::bindings;
use pyo3::prelude::*;
use tokio::sync::Mutex;

use crate::call::Call;
use crate::to_python::Json;
use crate::token;

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Pages(Arc<Mutex<Box<dyn bindings::Pages>>>);

impl From<Box<dyn bindings::Pages>> for Pages {
    fn from(pages: Box<dyn bindings::Pages>) -> Self {
        Self(Arc::new(pages.into()))
    }
}

#[pymethods]
impl Pages {
    /// An empty page means the end.
    fn next_page(&self) -> Call {
        let pages = self.0.clone();
        token::call(async move { Ok(Json(pages.lock().await.next_page().await?.into())) })
    }
}
