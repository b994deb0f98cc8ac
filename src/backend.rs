//! The choice of instruction set, made at run time.

use std::sync::OnceLock;

use fearless_simd::{Fallback, Simd};

/// An instruction set that this CPU can run: holding one is the proof.
#[derive(Clone, Copy, Debug)]
pub struct Backend(pub(crate) Token);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    Portable(Fallback),
    #[cfg(target_arch = "x86_64")]
    Sse4(fearless_simd::x86::Sse4_2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::aarch64::Neon),
}

/// Evaluates `$body` with `$simd` bound to the backend's token, compiled once for each backend.
///
/// Only inlined code gets the instruction set, so all that `$body` calls with `$simd`, closures
/// included, is marked `#[inline(always)]`.
macro_rules! dispatch {
    ($backend:expr, $simd:ident => $body:expr) => {
        match $backend.0 {
            $crate::backend::Token::Portable($simd) => $crate::backend::enter!($simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Token::Sse4($simd) => $crate::backend::enter!($simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Token::Avx2($simd) => $crate::backend::enter!($simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Token::Avx512($simd) => $crate::backend::enter!($simd => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::backend::Token::Neon($simd) => $crate::backend::enter!($simd => $body),
        }
    };
}

/// Evaluates `$body` in a function of its own that may use the token's instructions.
macro_rules! enter {
    ($simd:ident => $body:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

pub(crate) use {dispatch, enter};

impl Backend {
    /// Every backend that this CPU can run, from the portable one to the fastest.
    pub fn available() -> Vec<Self> {
        let mut tokens = vec![Token::Portable(Fallback::new())];
        #[cfg(target_arch = "x86_64")]
        {
            let level = fearless_simd::Level::new();
            tokens.extend(level.as_sse4_2().map(Token::Sse4));
            tokens.extend(level.as_avx2().map(Token::Avx2));
            tokens.extend(level.as_avx512().map(Token::Avx512));
        }
        #[cfg(target_arch = "aarch64")]
        tokens.extend(fearless_simd::Level::new().as_neon().map(Token::Neon));
        tokens.into_iter().map(Self).collect()
    }

    /// `portable`, `sse4.2`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Token::Sse4(_) => "sse4.2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
        }
    }

    /// This, or one with narrower vectors if those have a byte for each of `count` boards.
    pub(crate) fn narrowed(self, _count: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if self.width() > 16 && _count <= 32 {
            let level = dispatch!(self, simd => simd.level());
            let sse4 = level.as_sse4_2().filter(|_| _count <= 16).map(Token::Sse4);
            return sse4.or(level.as_avx2().map(Token::Avx2)).map_or(self, Self);
        }
        self
    }

    /// The size of a vector in bytes.
    pub(crate) fn width(self) -> usize {
        dispatch!(self, simd => width_of(simd))
    }
}

fn width_of<S: Simd>(_: S) -> usize {
    <S::u8s as fearless_simd::SimdBase<S>>::LEN
}

impl Default for Backend {
    /// The fastest backend, unless the environment variable `TILEFALL_SIMD` names another that
    /// this CPU can run, or is `off` for the portable one. The variable is read once.
    fn default() -> Self {
        static CHOSEN: OnceLock<Backend> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let wish = std::env::var("TILEFALL_SIMD").unwrap_or_default().to_lowercase();
            let wish = if wish == "off" { "portable" } else { &wish };
            let all = Self::available();
            all[all.iter().position(|backend| backend.name() == wish).unwrap_or(all.len() - 1)]
        })
    }
}

/// Asks for the cache lines that lie `ahead` bytes past those of `items`, for work that the CPU
/// cannot see coming. Any distance will do.
#[inline(always)]
pub(crate) fn prefetch<S: Simd, T>(simd: S, items: &[T], ahead: usize) {
    for line in 0..size_of_val(items).div_ceil(64) {
        prefetch_at(simd, items.as_ptr().wrapping_byte_add(ahead + 64 * line));
    }
}

/// Asks for one cache line. Any address will do.
#[inline(always)]
pub(crate) fn prefetch_at<S: Simd, T>(_simd: S, _address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = _simd.level().as_sse4_2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        fearless_simd::kernel!(
            #[inline(always)]
            fn ask(_token: Sse4_2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        ask(token, _address.cast());
    }
}
