//! Text: reading it as other programs save it, and wording it for messages.

mod encoding;
mod spelling;
mod wording;

pub(crate) use encoding::{UNDECODED, encoding_named, refuse_undecoded, undecoded};
pub(crate) use spelling::{
    composed, is_blank, padded_number, plain_form, plain_text, whole_number,
};
pub(crate) use wording::{closest, counted, cut_to, offer, shortened};
