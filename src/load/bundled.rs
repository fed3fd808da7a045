//! The games that are built into the program.

use crate::game::SourceFile;

macro_rules! games {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../games/", $name, ".game")))),*]
    };
}

/// The name and the source of each file in `games/`.
pub(crate) const BUNDLED: &[(&str, &str)] = games![
    "2048" "amazons" "bishop-knight" "bridge" "cannons" "carry-board" "chomp" "clobber" "col" "connect4"
    "cram" "dawson" "distinct-numbers" "domineering" "end-nim" "grundys-game" "hackenbush" "kalah"
    "kayles" "nim" "path-marking" "pig" "rook-mate" "schwenk" "shut-the-box" "snort" "subset-sum" "takeaway" "termites"
    "tictactoe" "toads-and-frogs" "triangle-walk" "ur" "wythoff"
];

/// The bundled game of this name, which may end in `.game`.
pub(crate) fn bundled(name: &str) -> Option<SourceFile> {
    let name = name.strip_suffix(".game").unwrap_or(name);
    let (_, text) = BUNDLED.iter().find(|(bundled, _)| *bundled == name)?;
    Some(SourceFile { name: format!("<{name}>"), text: (*text).into() })
}
