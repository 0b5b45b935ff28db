//! The Kotlin package's types.

use super::Output;
use super::model::Model;

pub fn generate(_model: &Model) -> Vec<Output> {
    Vec::new()
}
