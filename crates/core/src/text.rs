//! Text from outside: decoding it as people save it, and making it harmless to display.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// Why bytes are not read. Each follows "the file is".
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum NotText {
    #[error("binary, not text")]
    Binary,
    #[error("{encoding} with a stray byte on line {line}; remove that")]
    Damaged { encoding: &'static str, line: usize },
    #[error("not UTF-8 (it looks like {0}); save it as UTF-8")]
    Encoding(&'static str),
}

/// Decodes UTF-8, UTF-16 with a BOM, or Windows-1252, without the BOM and with LF line ends.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    read(bytes).map(|(text, ..)| unix_lines(&text))
}

/// Applies `change` to a file's text, and saves it again as it was saved.
pub fn edit(bytes: &[u8], change: impl FnOnce(&str) -> String) -> Result<Vec<u8>, NotText> {
    let (text, encoding, bom) = read(bytes)?;
    let text = change(&text);
    let encoded = match encoding.name() {
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(&text).0.into_owned(),
    };
    Ok([&bytes[..bom], &encoded].concat())
}

/// The text, its encoding and the length of its BOM.
fn read(bytes: &[u8]) -> Result<(String, &'static Encoding, usize), NotText> {
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or_else(|| (detect(bytes), 0));
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[bom..]);
    if text.contains('\0') {
        Err(NotText::Binary)
    } else if bom == 0 && encoding != UTF_8 && encoding != WINDOWS_1252 {
        // In a short file one of these is easily taken for another.
        Err(NotText::Encoding(encoding.name()))
    } else if is_damaged {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        Err(NotText::Damaged { encoding: encoding.name(), line })
    } else {
        Ok((text.into_owned(), encoding, bom))
    }
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    // The detector rules UTF-8 out at the first stray byte, and would have every other letter misread.
    let letters =
        bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii()).count();
    if letters >= bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Replaces control characters, except line ends and tabs, with visible symbols, so that
/// the text can be printed or pasted into a terminal without acting on it.
pub fn inert(text: &str) -> String {
    let visible = |c: char| match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    unix_lines(text).chars().map(visible).collect()
}

/// One inert line of at most `longest` characters.
pub fn one_line(text: &str, longest: usize) -> String {
    let line = inert(text).split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= longest {
        return line;
    }
    line.chars().take(longest.saturating_sub(1)).chain(['…']).collect()
}

/// The last `bytes` of `text`, or a little less.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The first line of `text`, and the last `bytes` of the rest.
pub fn ends(text: &str, bytes: usize) -> String {
    text.split_once('\n')
        .map_or_else(|| tail(text, bytes).into(), |(first, rest)| format!("{first}\n{}", tail(rest, bytes)))
}

/// The lines of a list, trimmed, without the blank ones.
pub fn items(list: &str) -> Vec<String> {
    list.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// "1 task", "2 tasks".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Someone else's words as a Markdown quotation, which nothing in them can end.
pub fn quote(words: &str) -> String {
    let words = words.trim().replace("\r\n", "\n");
    let lines = words.split(['\n', '\r', '\u{2028}', '\u{2029}', '\u{85}']);
    lines.map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let text = "# Café\r\nbody\r\n";
        let le: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let be: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let saved = [
            text.as_bytes().to_vec(),
            [b"\xEF\xBB\xBF", text.as_bytes()].concat(),
            [b"\xFF\xFE", &le[..]].concat(),
            [b"\xFE\xFF", &be[..]].concat(),
            b"# Caf\xE9\rbody\r".to_vec(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes).as_deref(), Ok("# Café\nbody\n"));
        }
    }

    #[test]
    fn binary_data_is_not_text() {
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), Err(NotText::Binary));
    }

    #[test]
    fn what_might_be_misread_is_refused_by_name() {
        for (text, encoding) in [
            ("# ログイン画面を追加する\n", encoding_rs::SHIFT_JIS),
            ("# 添加登录页面\n\n用户可以登录。\n", encoding_rs::GBK),
            ("# Добавить страницу входа\n", encoding_rs::WINDOWS_1251),
        ] {
            assert_eq!(decode(&encoding.encode(text).0), Err(NotText::Encoding(encoding.name())));
        }
        let stray = ["# Café\n\n".as_bytes(), b"it\x92s\n"].concat();
        assert_eq!(decode(&stray), Err(NotText::Damaged { encoding: "UTF-8", line: 3 }));
    }

    #[test]
    fn control_characters_cannot_act() {
        assert_eq!(inert("a\x1b[201~\rb\u{9b}\tc"), "a␛[201~\nb\u{fffd}\tc");
        assert_eq!(one_line("one\n  two three", 8), "one two…");
    }
}
