use crate::types::{Card, CardActions, CardControl, CardElement, CardField, CardFields, CardText};

/// Builds a card from the top down.
impl Card {
    /// A card with a heading and no elements yet.
    pub fn titled(title: impl Into<String>) -> Self {
        Self::new(Vec::<CardElement>::new()).with_title(title)
    }

    /// Adds any element.
    #[must_use]
    pub fn element(mut self, element: impl Into<CardElement>) -> Self {
        self.children.push(element.into());
        self
    }

    /// Adds a paragraph.
    #[must_use]
    pub fn text(self, content: impl Into<String>) -> Self {
        self.element(CardText::new(content))
    }

    /// Adds labelled values.
    #[must_use]
    pub fn fields(self, fields: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        self.element(CardFields::new(fields.into_iter().map(|(label, value)| CardField::new(label, value))))
    }

    /// Adds a row of buttons or selects.
    #[must_use]
    pub fn actions(self, controls: impl IntoIterator<Item = impl Into<CardControl>>) -> Self {
        self.element(CardActions::new(controls))
    }
}
