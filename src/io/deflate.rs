//! A DEFLATE encoder (RFC 1951): greedy matches, and Huffman codes fitted to each block.
//!
//! The platform's encoder cannot serve a `Sync` twin, and `miniz_oxide`'s adds 9 kB to the download.

use super::reserve;
use crate::error::Result;

const WINDOW: usize = 1 << 15;
const SHORTEST: usize = 4;
const LONGEST: usize = 258;
/// How many earlier places with the same hash are tried.
const PROBES: usize = 16;
const BLOCK_TOKENS: usize = 1 << 15;

const END_OF_BLOCK: usize = 256;
/// One table holds the literal and length symbols, and from here on the distance symbols.
const DISTANCES: usize = 286;
const SYMBOLS: usize = DISTANCES + 30;
const LENGTH_ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A symbol, and the extra bits that follow its code.
#[derive(Clone, Copy)]
struct Token {
    symbol: usize,
    extra: Field,
}

#[derive(Clone, Copy, Default)]
struct Field {
    value: u16,
    width: u8,
}

impl Token {
    fn plain(symbol: usize) -> Self {
        Self { symbol, extra: Field::default() }
    }

    /// Lengths and distances have `2^precision` symbols for each doubling.
    fn scaled(first: usize, value: usize, precision: u32) -> Self {
        let width = (value | 1).ilog2().saturating_sub(precision);
        let symbol = first + ((width as usize) << precision) + (value >> width);
        Self { symbol, extra: Field { value: (value % (1 << width)) as u16, width: width as u8 } }
    }

    fn length(length: usize) -> Self {
        match length {
            LONGEST => Self::plain(DISTANCES - 1),
            _ => Self::scaled(END_OF_BLOCK + 1, length - 3, 2),
        }
    }
}

/// The depths in a Huffman tree for these weights. A weight of 0 has no leaf.
fn depths(weights: &[u32]) -> Vec<u32> {
    let mut weights = weights.to_vec();
    let mut roots: Vec<usize> = (0..weights.len()).collect();
    let mut depths = vec![0u32; weights.len()];
    loop {
        let lightest = |other| {
            (0..weights.len())
                .filter(|&at| weights[at] > 0 && at != other)
                .min_by_key(|&at| weights[at])
        };
        let first = lightest(usize::MAX).unwrap_or_default();
        let Some(second) = lightest(first) else { return depths };
        weights[first] += std::mem::take(&mut weights[second]);
        for (root, depth) in roots.iter_mut().zip(&mut depths) {
            if *root == first || *root == second {
                (*root, *depth) = (first, *depth + 1);
            }
        }
    }
}

/// Fills in canonical codes of at most `limit` bits, reversed as they are written.
fn fit_codes(counts: &mut [u32], limit: u32, codes: &mut [Field]) {
    // Decoders want a complete tree, which has at least two leaves.
    counts[0] |= 1;
    counts[1] |= 1;
    let depths = loop {
        let depths = depths(counts);
        if depths.iter().all(|&depth| depth <= limit) {
            break depths;
        }
        counts.iter_mut().for_each(|count| *count = count.div_ceil(2));
    };
    let mut next = 0u32;
    for width in 1..=limit {
        for (code, _) in codes.iter_mut().zip(&depths).filter(|(_, depth)| **depth == width) {
            *code =
                Field { value: (next.reverse_bits() >> (32 - width)) as u16, width: width as u8 };
            next += 1;
        }
        next *= 2;
    }
}

#[derive(Default)]
struct Stream {
    bytes: Vec<u8>,
    pending: u32,
    count: u8,
}

impl Stream {
    fn put(&mut self, Field { value, width }: Field) {
        self.pending |= u32::from(value) << self.count;
        self.count += width;
        while self.count >= 8 {
            self.bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.count -= 8;
        }
    }

    fn block(&mut self, tokens: &[Token], is_last: bool) -> Result<()> {
        reserve(&mut self.bytes, 4 * tokens.len() + 2 * SYMBOLS)?;
        let (mut counts, mut codes) = ([0; SYMBOLS], [Field::default(); SYMBOLS]);
        tokens.iter().for_each(|token| counts[token.symbol] += 1);
        fit_codes(&mut counts[..DISTANCES], 15, &mut codes[..DISTANCES]);
        fit_codes(&mut counts[DISTANCES..], 15, &mut codes[DISTANCES..]);
        // The widths of those codes are sent in a code of their own.
        let (mut counts, mut width_codes) = ([0; 19], [Field::default(); 19]);
        codes.iter().for_each(|code| counts[usize::from(code.width)] += 1);
        fit_codes(&mut counts, 7, &mut width_codes);

        // The kind of block, then that all three tables have their full length.
        self.put(Field { value: u16::from(is_last) | (2 << 1), width: 3 });
        self.put(Field { value: 29 | (29 << 5) | (15 << 10), width: 14 });
        for symbol in LENGTH_ORDER {
            self.put(Field { value: width_codes[usize::from(symbol)].width.into(), width: 3 });
        }
        codes.iter().for_each(|code| self.put(width_codes[usize::from(code.width)]));
        for token in tokens {
            self.put(codes[token.symbol]);
            self.put(token.extra);
        }
        Ok(())
    }
}

/// Chains of earlier positions whose next bytes have the same hash. Positions count from 1.
struct Matcher<'a> {
    data: &'a [u8],
    newest: Vec<u32>,
    previous: Vec<u32>,
}

impl Matcher<'_> {
    /// Enters a position, and gives the one before it in its chain.
    fn enter(&mut self, at: usize) -> usize {
        let Some(&word) = self.data[at..].first_chunk() else { return 0 };
        let hash = u32::from_le_bytes(word).wrapping_mul(0x9e37_79b1) >> 17;
        let earlier = std::mem::replace(&mut self.newest[hash as usize], at as u32 + 1);
        self.previous[at % WINDOW] = earlier;
        earlier as usize
    }

    /// The length and distance of the best match found.
    fn search(&mut self, at: usize) -> (usize, usize) {
        let (mut link, mut best) = (self.enter(at), (0, 0));
        let ahead = &self.data[at..self.data.len().min(at + LONGEST)];
        for _ in 0..PROBES {
            if link == 0 || at + 1 - link >= WINDOW || best.0 == ahead.len() {
                break;
            }
            let (behind, mut length) = (&self.data[link - 1..], 0);
            while length < ahead.len() && ahead[length] == behind[length] {
                length += 1;
            }
            if length > best.0 {
                best = (length, at + 1 - link);
            }
            link = self.previous[(link - 1) % WINDOW] as usize;
        }
        best
    }
}

pub fn deflate(data: &[u8]) -> Result<Vec<u8>> {
    let mut matcher = Matcher { data, newest: vec![0; WINDOW], previous: vec![0; WINDOW] };
    let (mut stream, mut tokens, mut at) = (Stream::default(), Vec::new(), 0);
    loop {
        while at < data.len() && tokens.len() < BLOCK_TOKENS {
            let (length, distance) = matcher.search(at);
            if length < SHORTEST {
                tokens.push(Token::plain(data[at].into()));
                at += 1;
                continue;
            }
            tokens.push(Token::length(length));
            tokens.push(Token::scaled(DISTANCES, distance - 1, 1));
            (at + 1..at + length).for_each(|inside| _ = matcher.enter(inside));
            at += length;
        }
        tokens.push(Token::plain(END_OF_BLOCK));
        stream.block(&tokens, at == data.len())?;
        tokens.clear();
        if at == data.len() {
            stream.put(Field { value: 0, width: 7 });
            return Ok(stream.bytes);
        }
    }
}
