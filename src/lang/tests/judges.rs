//! A judge's input, output and questions.

use std::io::BufReader;

use super::*;

const READER: &str = "judge:\n while not eof(): print(read(), word(), end=';')";

#[test]
fn input_is_read_in_any_encoding_and_in_any_pieces() {
    let text = "\u{feff}-12 é😀\r\n\r\n+123456789012345678901234567890\u{a0}x\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for input in [text.into(), text[3..].into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        for piece in [1, 3, 100] {
            let (mut reader, mut output) =
                (BufReader::with_capacity(piece, &input[..]), Vec::new());
            judge(&mut game(READER).0, &mut reader, &mut output, &mut Echo::default()).unwrap();
            assert_eq!(output, "-12 é😀;123456789012345678901234567890 x;".as_bytes());
        }
    }
}

#[test]
fn bad_input_is_named_with_its_line() {
    for (input, message) in [
        ("1 a\n\n2.5 b", "line 3 of the input has `2.5` where an integer should be"),
        ("1 a\n2\n\n", "the input ends on line 2, after 3 items, and the judge needs another word"),
    ] {
        let error = judged(READER, input.as_bytes()).unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::Input, message));
    }
}

#[test]
fn output_that_cannot_be_written_stops_the_judge() {
    let (mut machine, _) = game("judge:\n while True: print(1)");
    let error = judge(&mut machine, &mut &b""[..], &mut &mut [0; 10][..], &mut Echo::default());
    assert_eq!(error.unwrap_err().kind(), ErrorKind::File);
}

#[test]
fn the_oracle_hears_only_of_attributes_that_are_read() {
    let (mut machine, _) = game(
        "impartial\nparam k = 1\nstate heap = 0\nstate row = [0]\njudge:\n k, heap = k + 1, 7\n \
         answers = [solve(heap=heap, k=k), solve(heap=0), solve(row=4)]\n \
         print(answers[0].grundy, answers[2].move, solve_sum(k=3, heap=[1, 2], row=[5]).move)\n \
         print(solve().win)",
    );
    let (mut output, mut oracle) = (Vec::new(), Echo::default());
    let error = judge(&mut machine, &mut &b""[..], &mut output, &mut oracle).unwrap_err();
    assert_eq!(output, b"7 [4] [1, 2]\n");
    assert_eq!(error.to_string(), "test.game:9:8: no answer");
    let expected = [
        "Grundy of Field(0)=7 Param(0)=2",
        "Move of Field(1)=[4]",
        "Move of sum Field(0)=[1, 2] Param(0)=3 Field(1)=[5]",
        "Win of ",
    ];
    assert_eq!(oracle.0, expected);
}
