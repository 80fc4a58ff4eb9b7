//! Reading a file's header and finding its segments, without mapping it.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use crate::layout::{ALIGNMENT, Header, KNOWN_FLAGS, Sealed, Trailer, UNFINISHED, VERSION};
use crate::{Cause, Model};

/// What is committed in one file.
pub(crate) struct Contents {
    pub header: Header,
    pub model: Model,
    /// Each segment's trailer and bytes, in order.
    pub segments: Vec<(Trailer, Range<usize>)>,
}

impl Contents {
    /// Of a database that is complete.
    pub fn read(input: &mut (impl Read + Seek)) -> Result<Self, Cause> {
        let contents = Self::read_draft(input)?;
        if contents.header.flags & UNFINISHED == 0 { Ok(contents) } else { Err(Cause::Incomplete) }
    }

    /// Of a database that may be unfinished.
    pub fn read_draft(input: &mut (impl Read + Seek)) -> Result<Self, Cause> {
        let header = read_header(input)?;
        let name = header.model_name.get(..header.model_name_length as usize);
        let name = name.and_then(|name| str::from_utf8(name).ok()).ok_or_else(damaged_header)?;
        let model = Model { id: header.model_id, name: name.to_owned() };
        Ok(Self { header, model, segments: find_segments(input, &header)? })
    }
}

fn damaged_header() -> Cause {
    Cause::Damaged("the header".to_owned())
}

/// The header of a database that is known to this version and present in full.
pub(crate) fn read_header(input: &mut (impl Read + Seek)) -> Result<Header, Cause> {
    let (mut bytes, expected) =
        (Vec::with_capacity(size_of::<Header>()), size_of::<Header>() as u64);
    input.rewind()?;
    input.take(expected).read_to_end(&mut bytes)?;
    // Asked after the header is read, since a writer lengthens the file before it changes that.
    let found = input.seek(SeekFrom::End(0))?;
    if !bytes.starts_with(&embedsim_structure::DATABASE_MAGIC) {
        return Err(Cause::NotADatabase);
    }
    if found < expected {
        return Err(Cause::Truncated { found, expected });
    }
    let header = Header::unseal(&bytes).ok_or_else(damaged_header)?;
    if header.version != VERSION || header.flags & !KNOWN_FLAGS != 0 {
        Err(Cause::NewerVersion)
    } else if header.length == 0 {
        Err(Cause::Incomplete)
    } else if header.length > found {
        Err(Cause::Truncated { found, expected: header.length })
    } else {
        Ok(header)
    }
}

/// Walks back from the end of the committed bytes to the header, one trailer at a time.
fn find_segments(
    input: &mut (impl Read + Seek),
    header: &Header,
) -> Result<Vec<(Trailer, Range<usize>)>, Cause> {
    let (mut segments, mut end, mut entries) = (Vec::new(), header.length as usize, 0);
    while end != size_of::<Header>() {
        let damaged = move || Cause::Damaged(format!("the segment that ends at byte {end}"));
        let mut bytes = [0; size_of::<Trailer>()];
        input.seek(SeekFrom::Start(end.checked_sub(bytes.len()).ok_or_else(damaged)? as u64))?;
        input.read_exact(&mut bytes)?;
        let trailer = Trailer::unseal(&bytes).ok_or_else(damaged)?;
        let start = end.saturating_sub(trailer.length as usize);
        let fits = (size_of::<Header>()..end).contains(&start) && start.is_multiple_of(ALIGNMENT);
        if !fits || !(1..trailer.length).contains(&trailer.entries) {
            return Err(damaged());
        }
        segments.push((trailer, start..end));
        (end, entries) = (start, entries + u64::from(trailer.entries));
    }
    segments.reverse();
    if entries == header.entries { Ok(segments) } else { Err(damaged_header()) }
}
