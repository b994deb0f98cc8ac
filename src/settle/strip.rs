//! A strip: boards side by side in bit planes, taken through their rounds together.

use fearless_simd::Simd;

use super::census::Census;
use super::frontier::Narrow;
use super::grid::{Links, MAX_LANES, Span, bits_at};
use super::pack::Packer;
use super::planes::{Colours, Planes};
use super::rules::SettleRules;
use super::{census, flood, frontier, gravity, links, peel};
use crate::backend::{Backend, dispatch, enter};
use crate::boards::Shape;
use crate::engine::Poller;
use crate::error::Result;
use crate::memory::zeros;

/// A strip of small boards is one vector wide, and at least this many words. A wider one leaves the
/// cache, and more of its boards wait for the longest chain.
const MIN_STRIDE: usize = 4;
/// A strip of tall boards is made narrower, to keep each plane within this many words.
const PLANE_WORDS: usize = 1 << 15;

/// The planes that a round works in, beside the colours.
struct Work<'a> {
    /// The cells that the next fall closes: those that vanish, or before the first round the holes.
    gone: &'a mut [u64],
    /// The garbage among those.
    garbage: &'a mut [u64],
    /// The [`Links`].
    east: &'a mut [u64],
    north: &'a mut [u64],
    /// For any one step to use as it likes. Nothing here is kept for the next.
    spare: [&'a mut [u64]; peel::PLANES],
}

impl<'a> Work<'a> {
    const PLANES: usize = 4 + peel::PLANES;

    #[inline(always)]
    fn of(planes: &'a mut Planes) -> Self {
        let [gone, garbage, east, north, spare @ ..] = planes.split::<{ Work::PLANES }>();
        Self { gone, garbage, east, north, spare }
    }
}

/// Sees a strip in each round, just before the cells vanish.
pub(crate) type Watcher<'a> = dyn FnMut(&mut Strip, &mut Poller) -> Result<()> + 'a;

pub(crate) struct Strip {
    pub backend: Backend,
    shape: Shape,
    rules: SettleRules,
    packer: Packer,
    /// The rows that hold a tile. Every colour plane is zero above them.
    span: Span,
    colours: Colours,
    work: Planes,
    /// The columns in which something is about to happen.
    busy: Vec<u64>,
    /// The boards that still chain, and those that differ from what was loaded.
    active: Vec<usize>,
    changed: Vec<usize>,
}

impl Strip {
    /// How many boards to put in each strip, out of `count`.
    pub fn capacity(backend: Backend, shape: Shape, count: usize) -> usize {
        let stride = (PLANE_WORDS / shape.rows()).clamp(1, (backend.width() / 8).max(MIN_STRIDE));
        (64 * stride / Packer::pitch(shape)).min(count).max(1)
    }

    pub fn new(
        backend: Backend,
        shape: Shape,
        rules: SettleRules,
        capacity: usize,
    ) -> Result<Self> {
        // To tell boards apart, a vector holds whole rows or a row holds whole vectors.
        let stride = match (capacity * Packer::pitch(shape)).div_ceil(64) {
            words if words <= 2 || capacity == 1 => words,
            words => words.next_multiple_of(backend.width() / 8),
        };
        let margin = stride.next_multiple_of(MAX_LANES) + MAX_LANES;
        let size = (shape.rows() * stride).next_multiple_of(MAX_LANES) + 2 * margin;
        Ok(Self {
            backend,
            shape,
            rules,
            packer: Packer::new(shape, stride, rules.garbage),
            span: Span { stride, start: margin, end: margin },
            colours: Colours::new(size)?,
            work: Planes::new(Work::PLANES, size)?,
            busy: vec![0; stride + 1],
            active: Vec::with_capacity(capacity),
            changed: Vec::with_capacity(capacity),
        })
    }

    /// Packs `boards`, lets them fall and finds their first groups. Returns the boards that will
    /// change. With `counting`, [`cleared`](Self::cleared) can be asked afterwards.
    pub fn begin(
        &mut self,
        boards: &[u8],
        counting: bool,
        poller: &mut Poller,
    ) -> Result<&[usize]> {
        self.active.clear();
        self.active.extend(0..boards.len() / self.shape.cells());
        self.changed.clear();
        if dispatch!(self.backend, simd => self.load(simd, boards, counting, poller))? {
            self.changed.extend(&self.active);
            self.fall(poller)?;
        }
        self.find_groups(poller)?;
        if self.changed.is_empty() {
            self.changed.extend(&self.active);
        }
        Ok(&self.changed)
    }

    /// Settles the boards given to [`begin`](Self::begin), in place.
    pub fn finish(
        &mut self,
        boards: &mut [u8],
        chains: &mut [i64],
        poller: &mut Poller,
        watch: &mut Watcher,
    ) -> Result<()> {
        chains.fill(0);
        while !self.active.is_empty() {
            self.active.iter().for_each(|&board| chains[board] += 1);
            watch(self, poller)?;
            self.fall(poller)?;
            self.find_groups(poller)?;
        }
        self.store(boards, poller)
    }

    /// Writes the number of coloured tiles that each finished board has lost.
    pub fn cleared(&self, cleared: &mut [i64]) {
        cleared.fill(0);
        self.changed.iter().for_each(|&board| cleared[board] = self.packer.lost(board));
    }

    /// Marks what vanishes next, and keeps active the boards in which something does.
    fn find_groups(&mut self, poller: &mut Poller) -> Result<()> {
        if !dispatch!(self.backend, simd => self.mark(simd, poller))? {
            self.active.clear();
        }
        // Which boards go on cannot be guessed, so they are kept without a branch.
        let active = &mut self.active[..];
        let busy = &self.busy[..];
        let pitch = self.packer.pitch;
        let mut kept = 0;
        for i in 0..active.len() {
            active[kept] = active[i];
            kept += usize::from(match pitch {
                8 => (busy[active[i] / 8] >> (active[i] % 8 * 8)) as u8 != 0,
                _ => any_bit(busy, active[i] * pitch, pitch),
            });
        }
        self.active.truncate(kept);
        Ok(())
    }

    /// For a watcher: the boards in which something is about to vanish.
    pub fn active(&self) -> &[usize] {
        &self.active
    }

    /// For a watcher: tells `census` of each vanishing group.
    pub fn each_group(&mut self, census: &mut impl Census, poller: &mut Poller) -> Result<()> {
        let span = self.visible();
        let Work { gone, garbage, east, north, spare: [coloured, flooded, pending, ..] } =
            Work::of(&mut self.work);
        let colours = &self.colours;
        let pitch = self.packer.pitch;
        let k = self.rules.k;
        let groups = census::Vanishing { links: Links { east, north }, colours, pitch, k };
        dispatch!(self.backend, simd => {
            let grid = span.on(simd);
            for i in grid.steps() {
                grid.set(coloured, i, grid.get(gone, i) & !grid.get(garbage, i));
            }
            groups.each(grid, coloured, [flooded, pending], poller, census)
        })
    }

    /// For a watcher of a single board: its tiles, and which of them are about to vanish.
    pub fn snapshot(&mut self, poller: &mut Poller) -> Result<(Vec<u8>, Vec<bool>)> {
        let mut tiles = zeros(self.shape.cells())?;
        self.store(&mut tiles, poller)?;
        Ok((tiles, self.packer.unpack(self.span, Work::of(&mut self.work).gone)?))
    }

    /// Packs the boards. Tells whether a tile floats, and then leaves the holes for `fall`.
    #[inline(always)]
    fn load<S: Simd>(
        &mut self,
        simd: S,
        boards: &[u8],
        counting: bool,
        poller: &mut Poller,
    ) -> Result<bool> {
        self.span.end = self.span.start + self.shape.rows() * self.span.stride;
        let planes = (self.span, &mut self.colours);
        self.packer.load(simd, boards, planes, counting, poller)?;
        self.span = gravity::trim(self.span.on(simd), &self.colours);
        Ok(gravity::find_holes(self.span.on(simd), &self.colours, Work::of(&mut self.work).gone))
    }

    fn store(&mut self, boards: &mut [u8], poller: &mut Poller) -> Result<()> {
        if self.changed.is_empty() {
            return Ok(());
        }
        let Self { packer, span, colours, changed, .. } = self;
        dispatch!(self.backend, simd => packer.store(simd, boards, (*span, colours), changed, poller))
    }

    /// The rows in which groups can form.
    fn visible(&self) -> Span {
        self.span.lowest(self.shape.rows() - self.rules.hidden_rows)
    }

    /// Marks the cells that vanish for `fall`, and tells whether there are any.
    #[inline(always)]
    fn mark<S: Simd>(&mut self, simd: S, poller: &mut Poller) -> Result<bool> {
        let grid = self.visible().on(simd);
        if self.rules.k > grid.span.rows() * self.shape.columns() {
            return Ok(false);
        }
        poller.tick(4 * grid.span.len())?;
        let Work { gone, garbage, east, north, spare } = Work::of(&mut self.work);
        // This leaves every coloured cell in `gone`, which for a `k` of 1 is the answer.
        links::link(grid, &mut self.colours, self.rules.garbage, [east, north, gone, garbage]);
        match self.rules.k {
            1 => {}
            k @ 2..=4 => {
                let [two, core, ..] = spare;
                links::mark_small(grid, Links { east, north }, k, gone, [two, core]);
            }
            _ => enter!(simd => self.mark_large(simd, poller))?,
        }
        let Work { gone, garbage, .. } = Work::of(&mut self.work);
        grid.flatten(gone, &mut self.busy);
        if self.busy.iter().all(|&word| word == 0) {
            return Ok(false);
        }
        if self.rules.garbage.is_some() {
            links::take_garbage(grid, gone, garbage);
        }
        gone[grid.span.end..self.span.end].fill(0);
        Ok(true)
    }

    /// Marks the linked groups of `k` or more, for a `k` above 4.
    #[inline(always)]
    fn mark_large<S: Simd>(&mut self, simd: S, poller: &mut Poller) -> Result<()> {
        let grid = self.visible().on(simd);
        let k = self.rules.k;
        let columns = self.shape.columns();
        let Work { gone, east, north, spare: [open, spare @ ..], .. } = Work::of(&mut self.work);
        let links = Links { east, north };
        // A row of several words holds enough narrow boards to be worth lanes.
        let many_narrow = columns <= frontier::MAX_COLUMNS && grid.span.stride > 1;
        if many_narrow && k > peel::CAP && k <= frontier::MAX_K {
            let boards = Narrow { boards: &self.active, columns, pitch: self.packer.pitch };
            frontier::find_large(grid, links, boards, k, gone, poller)?;
            open.fill(0);
        } else {
            peel::find_large(grid, links, k, gone, open, spare, poller)?;
        }
        let Work { gone, east, north, spare, .. } = Work::of(&mut self.work);
        let [open, before, group, pending, ..] = spare;
        flood::complete(
            grid,
            Links { east, north },
            k,
            gone,
            open,
            [before, group, pending],
            poller,
        )
    }

    fn fall(&mut self, poller: &mut Poller) -> Result<()> {
        let Self { span, colours, work, .. } = self;
        let Work { gone, spare: [odd, ..], .. } = Work::of(work);
        dispatch!(self.backend, simd => {
            gravity::fall(span.on(simd), colours, gone, odd, poller)?;
            *span = gravity::trim(span.on(simd), colours);
            Ok(())
        })
    }
}

/// Whether any of the `len` bits from `first` on is set. A spare word follows the last of them.
#[inline(always)]
fn any_bit(words: &[u64], first: usize, len: usize) -> bool {
    let whole = (len - 1) / 64;
    let rest = bits_at(words, first + 64 * whole) << (64 * (whole + 1) - len);
    (0..whole).fold(rest, |any, i| any | bits_at(words, first + 64 * i)) != 0
}
