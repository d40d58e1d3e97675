//! A plan's Markdown as plain lines, without its code, comments and emphasis.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::front_matter::key;

#[derive(Default, Clone)]
pub struct Line {
    pub text: String,
    /// The same, with the file's name in place of each link to a Markdown file.
    pub linked: String,
    pub heading: Option<usize>,
    pub is_item: bool,
    /// How many lists it is in.
    pub depth: usize,
    /// It carries on the paragraph of the line before.
    pub is_wrapped: bool,
    /// It is made from a table's header, so it may be a caption and no fact.
    pub is_doubtful: bool,
    /// It says something of the whole plan, and not of one of its parts.
    pub is_in_header: bool,
}

#[derive(Default)]
pub struct Outline {
    pub lines: Vec<Line>,
    pub ticked: usize,
    pub unticked: usize,
}

/// Sections that still describe the whole plan.
const ABOUT_THE_PLAN: &str = "status currentstatus planstatus implementationstatus metadata meta overview summary \
    executivesummary info details properties dependencies dependson blockedby";

impl Outline {
    pub fn read(markdown: &str) -> Self {
        let mut outline = Self::default();
        let mut line = Line::default();
        let mut rows: Vec<Vec<Line>> = Vec::new();
        let mut hidden = 0;
        let mut depth = 0;
        let mut is_in_file_link = false;
        let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
        for event in Parser::new_ext(&markdown.replace('\u{a0}', " "), options) {
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::Strikethrough | Tag::Image { .. }) => hidden += 1,
                Event::End(TagEnd::CodeBlock | TagEnd::Strikethrough | TagEnd::Image) => hidden -= 1,
                Event::Text(text) | Event::Code(text) if hidden == 0 => {
                    line.text += &text;
                    if !is_in_file_link {
                        line.linked += &text;
                    }
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    let file = dest_url
                        .split('#')
                        .next()
                        .and_then(|path| path.rsplit('/').next())
                        .unwrap_or_default();
                    is_in_file_link = super::is_plan_file(file) && !dest_url.contains("://");
                    if is_in_file_link {
                        line.linked += &format!(" {} ", file.replace("%20", " "));
                    }
                }
                Event::End(TagEnd::Link) => is_in_file_link = false,
                Event::TaskListMarker(true) => outline.ticked += 1,
                Event::TaskListMarker(false) => outline.unticked += 1,
                Event::Start(Tag::Heading { level, .. }) => {
                    outline.push(&mut line);
                    line.heading = Some(level as usize);
                }
                Event::Start(Tag::List(_)) => depth += 1,
                Event::End(TagEnd::List(_)) => depth -= 1,
                Event::Start(Tag::Item) => {
                    outline.push(&mut line);
                    line.is_item = true;
                    line.depth = depth;
                }
                Event::Start(Tag::TableHead | Tag::TableRow) => rows.push(Vec::new()),
                Event::End(TagEnd::TableCell) => {
                    rows.last_mut().into_iter().for_each(|row| row.push(std::mem::take(&mut line)))
                }
                Event::End(TagEnd::Table) => outline.push_table(std::mem::take(&mut rows)),
                Event::InlineHtml(tag) if tag.starts_with("<br") && rows.is_empty() => {
                    outline.push(&mut line)
                }
                // In a title, `Vec<T>` is text.
                Event::InlineHtml(tag) if hidden == 0 && !tag.starts_with("<!--") => line.text += &tag,
                Event::SoftBreak | Event::HardBreak => {
                    outline.push(&mut line);
                    line.is_wrapped = true;
                    line.depth = depth;
                }
                Event::End(TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::Item) => {
                    outline.push(&mut line);
                }
                _ => {}
            }
        }
        outline.mark_header();
        outline
    }

    fn push(&mut self, line: &mut Line) {
        let line = std::mem::take(line);
        if !line.text.trim().is_empty() {
            self.lines.push(line);
        }
    }

    /// A table of two columns is a list of fields, and so is one with a single row under its header.
    fn push_table(&mut self, rows: Vec<Vec<Line>>) {
        let field = |name: &Line, value: &Line, is_doubtful| Line {
            text: format!("{}: {}", name.text.trim_end_matches(':'), value.text),
            linked: format!("{}: {}", name.text.trim_end_matches(':'), value.linked),
            is_doubtful,
            ..Line::default()
        };
        for (index, row) in rows.iter().enumerate() {
            if let [name, value] = &row[..] {
                self.lines.push(field(name, value, index == 0));
            }
        }
        if let [names, values] = &rows[..] {
            self.lines.extend(names.iter().zip(values).map(|(name, value)| field(name, value, true)));
        }
    }

    fn mark_header(&mut self) {
        let mut is_in_header = true;
        let mut is_first_heading = true;
        let mut is_in_a_part = false;
        for line in &mut self.lines {
            if let Some(level) = line.heading {
                let name = key(line.text.split(':').next().unwrap_or_default());
                let is_about_plan = ABOUT_THE_PLAN.split(' ').any(|known| known == name);
                is_in_header =
                    std::mem::take(&mut is_first_heading) || (is_about_plan && (level <= 2 || !is_in_a_part));
                is_in_a_part = !is_in_header;
            }
            line.is_in_header = is_in_header;
        }
    }

    /// With no top-level heading, a lesser one is the title only if the plan opens with it.
    pub fn title(&self) -> Option<&str> {
        let top = self.lines.iter().find(|line| line.heading == Some(1));
        top.or(self.lines.first().filter(|line| line.heading.is_some())).map(|line| line.text.trim())
    }

    /// The values of the fields with these keys, each with its line: `Key: value`, or what follows a line that is only the key.
    pub fn fields(&self, keys: &[&str]) -> Vec<(&Line, String)> {
        let mut found = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            for part in line.linked.split(['|', '·', '•']) {
                let (name, value) = part.split_once([':', '：']).unwrap_or((part, ""));
                if !keys.contains(&key(name).as_str()) {
                    continue;
                }
                let below = &self.lines[index + 1..];
                let own = value.trim().to_owned() + &rest_of(value, below);
                if !own.trim().is_empty() {
                    found.push((line, own.trim().to_owned()));
                    continue;
                }
                let is_inside = |next: &Line| next.heading.is_none() && next.depth > line.depth;
                let length = below.iter().take(100).take_while(|next| is_inside(next)).count();
                let mut places: Vec<_> = (0..length).filter(|place| below[*place].is_item).collect();
                if places.is_empty()
                    && line.heading.is_some()
                    && below.first().is_some_and(|next| next.heading.is_none())
                {
                    places.push(0);
                }
                for place in places {
                    let text = &below[place].linked;
                    found.push((line, text.trim().to_owned() + &rest_of(text, &below[place + 1..])));
                }
            }
        }
        found
    }
}

/// The wrapped lines that finish a value which is plainly unfinished.
fn rest_of(value: &str, below: &[Line]) -> String {
    let mut whole = value.to_owned();
    for next in below.iter().take(100).take_while(|next| next.is_wrapped && !next.text.contains(": ")) {
        let so_far = whole.trim();
        let is_open = so_far.matches('(').count() > so_far.matches(')').count();
        if !(so_far.is_empty() || is_open || [",", ";", "+", " and"].iter().any(|end| so_far.ends_with(end)))
        {
            break;
        }
        whole = format!("{whole} {}", next.linked.trim());
    }
    whole[value.len()..].to_owned()
}
