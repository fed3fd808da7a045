//! Text: reading it as other programs save it, and wording it for messages.

mod spelling;
mod wording;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub(crate) use spelling::{
    composed, is_blank, padded_number, plain_form, plain_text, whole_number,
};
pub(crate) use wording::{closest, counted, cut_to, offer, shortened};

/// The encoding of a text that starts with these bytes, as a browser would find it.
pub(crate) fn encoding_of(start: &[u8], is_whole: bool) -> &'static Encoding {
    match start {
        _ if let Some((marked, _)) = Encoding::for_bom(start) => marked,
        // Browsers do not look for UTF-16 without a mark.
        [1..=0xff, 0, ..] => UTF_16LE,
        [0, 1..=0xff, ..] => UTF_16BE,
        _ if str::from_utf8(start).is_ok() => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(start, is_whole);
            detector.guess(None, Utf8Detection::Allow)
        }
    }
}
