//! Text: reading it as other programs save it, and wording it for messages.

mod encoding;
mod spelling;
mod wording;

pub(crate) use encoding::{Decoder, decode};
pub(crate) use spelling::{is_blank, plain_form, plain_text, whole_number};
pub(crate) use wording::{closest, counted, cut_to, offer, shortened};
