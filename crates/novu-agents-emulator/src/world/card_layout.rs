//! Which of a card's buttons and selects a channel shows.

use super::Thread;

const WHATSAPP_BUTTONS: usize = 3;

/// Is told of one card's elements, in order.
pub(crate) struct CardLayout<'a> {
    platform: &'a str,
    has_buttons: bool,
    /// How many `actions` have begun, and how many buttons are shown.
    rows: usize,
    buttons: usize,
}

impl<'a> CardLayout<'a> {
    pub fn new(thread: &'a Thread) -> Self {
        Self {
            platform: &thread.conversation.platform,
            has_buttons: thread.channel.buttons,
            rows: 0,
            buttons: 0,
        }
    }

    /// Places the next element, or says why the channel leaves it out.
    pub fn place(&mut self, kind: &str, is_in_row: bool) -> Result<(), &'static str> {
        let (is_button, is_select) = (kind == "button", matches!(kind, "select" | "radio_select"));
        let is_whatsapp = self.platform == "whatsapp";
        let needs_row = is_select || matches!(self.platform, "slack" | "telegram" | "whatsapp");
        let reasons = [
            ((is_button || kind == "link-button") && !self.has_buttons, "this channel has no buttons"),
            (
                is_select && (!self.has_buttons || is_whatsapp || self.platform == "telegram"),
                "this channel has no selects",
            ),
            ((is_button || is_select) && needs_row && !is_in_row, "it must be inside actions"),
            (is_whatsapp && kind == "link-button", "WhatsApp has no link buttons"),
            (is_whatsapp && is_button && self.rows > 1, "WhatsApp shows only the first actions"),
            (is_whatsapp && is_button && self.buttons == WHATSAPP_BUTTONS, "WhatsApp shows three buttons"),
        ];
        if let Some((_, reason)) = reasons.into_iter().find(|(applies, _)| *applies) {
            return Err(reason);
        }
        self.rows += usize::from(kind == "actions");
        self.buttons += usize::from(is_button);
        Ok(())
    }
}
