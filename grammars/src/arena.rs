//! A per-thread arena as tree-sitter's allocator.
//!
//! A tree is thousands of small blocks that all die together. Carving them from one region, and resetting the
//! region in place of freeing the tree, saves about a fifth of a parse.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Once;

use tree_sitter::Tree;

/// Address space, not memory: pages count only once touched. What does not fit goes to `malloc`.
const REGION_BYTES: usize = 48 << 20;
const ALIGNMENT: usize = 16;
/// Each block is preceded by its length in alignment units.
const HEADER: usize = size_of::<usize>();
/// Freed blocks shorter than this many units are reused, which keeps the parser's working set in cache.
const REUSED_UNITS: usize = 32;

struct Arena {
    region: Cell<*mut u8>,
    /// The offset of the next block's first byte; zero while no parse is under way.
    next: Cell<usize>,
    overflowed: Cell<bool>,
    requested: Cell<u64>,
    free: [Cell<*mut u8>; REUSED_UNITS],
}

/// Frees the thread's region when the thread ends. Kept apart so that the hot thread-local needs no destructor.
struct RegionOwner(*mut c_void);

impl Drop for RegionOwner {
    fn drop(&mut self) {
        ARENA.with(|arena| arena.region.set(null_mut()));
        // SAFETY: the region came from `malloc`, and no tree outlives `with_tree`.
        unsafe { libc::free(self.0) }
    }
}

thread_local! {
    static ARENA: Arena = const {
        Arena {
            region: Cell::new(null_mut()),
            next: Cell::new(0),
            overflowed: Cell::new(false),
            requested: Cell::new(0),
            free: [const { Cell::new(null_mut()) }; REUSED_UNITS],
        }
    };
    // SAFETY: `malloc` has no preconditions; a null result leaves the arena unused.
    static REGION: RegionOwner = RegionOwner(unsafe { libc::malloc(REGION_BYTES) });
}

/// Ends the parse even when `read` panics.
struct Session;

impl Drop for Session {
    fn drop(&mut self) {
        ARENA.with(|arena| arena.next.set(0));
    }
}

/// Builds a tree in the arena and lends it to `read`. Neither function may keep a tree-sitter object.
pub(crate) fn with_tree<S, T>(
    state: &mut S,
    build: impl FnOnce(&S) -> Option<Tree>,
    read: impl FnOnce(&mut S, &Tree) -> T,
) -> Option<T> {
    static INSTALL: Once = Once::new();
    // SAFETY: the functions keep `malloc`'s contract, and hand every pointer from outside the region to libc, so
    // objects made before this call stay valid.
    INSTALL.call_once(|| unsafe {
        tree_sitter::set_allocator(Some(tree_sitter::Allocator { malloc, calloc, realloc, free }));
    });
    let region = REGION.with(|owner| owner.0.cast::<u8>());
    ARENA.with(|arena| {
        assert_eq!(arena.next.get(), 0, "parses do not nest on one thread");
        arena.region.set(region);
        arena.next.set(if region.is_null() { 0 } else { ALIGNMENT });
        arena.overflowed.set(region.is_null());
        arena.free.iter().for_each(|list| list.set(null_mut()));
    });
    let _session = Session;
    let tree = build(state)?;
    let result = read(state, &tree);
    if !ARENA.with(|arena| arena.overflowed.get()) {
        std::mem::forget(tree);
    }
    Some(result)
}

/// The bytes that this thread's parses have asked for so far, freed ones included.
pub(crate) fn requested() -> u64 {
    ARENA.with(|arena| arena.requested.get())
}

impl Arena {
    /// The length in units of a block of the region, or `None` for any other pointer.
    fn units_of(&self, block: *mut u8) -> Option<usize> {
        let region = self.region.get();
        let inside = !region.is_null() && block.addr().wrapping_sub(region.addr()) < REGION_BYTES;
        // SAFETY: every block of the region follows its header.
        inside.then(|| unsafe { block.sub(HEADER).cast::<usize>().read() })
    }

    fn carve(&self, size: usize) -> Option<*mut u8> {
        let offset = self.next.get();
        if offset == 0 {
            return None;
        }
        self.requested.set(self.requested.get() + size as u64);
        let units = size.saturating_add(HEADER).div_ceil(ALIGNMENT);
        if let Some(list) = self.free.get(units).filter(|list| !list.get().is_null()) {
            // SAFETY: a freed block holds the address of the next one in its list.
            return Some(list.replace(unsafe { list.get().cast::<*mut u8>().read() }));
        }
        if units >= (REGION_BYTES - offset) / ALIGNMENT {
            self.overflowed.set(true);
            return None;
        }
        self.next.set(offset + units * ALIGNMENT);
        // SAFETY: the block and its header lie inside the region, as just checked.
        unsafe {
            let block = self.region.get().add(offset);
            block.sub(HEADER).cast::<usize>().write(units);
            Some(block)
        }
    }
}

fn or_abort(block: *mut c_void, size: usize) -> *mut c_void {
    if block.is_null() && size > 0 {
        std::process::abort();
    }
    block
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    // SAFETY: `malloc` has no preconditions.
    ARENA.with(|arena| arena.carve(size)).map_or_else(|| or_abort(unsafe { libc::malloc(size) }, size), <*mut u8>::cast)
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    let total = count.saturating_mul(size);
    // SAFETY: the block that `malloc` returns holds `total` bytes.
    unsafe {
        let block = malloc(total);
        block.cast::<u8>().write_bytes(0, total);
        block
    }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    let capacity = ARENA.with(|arena| arena.units_of(block.cast())).map(|units| units * ALIGNMENT - HEADER);
    // SAFETY: the caller passes null or a live block; a block of the region holds `capacity` bytes.
    unsafe {
        match capacity {
            None if block.is_null() => malloc(size),
            None => or_abort(libc::realloc(block, size), size),
            Some(capacity) if size <= capacity => block,
            Some(capacity) => {
                let larger = malloc(size);
                larger.cast::<u8>().copy_from_nonoverlapping(block.cast(), capacity);
                free(block);
                larger
            }
        }
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    ARENA.with(|arena| match arena.units_of(block.cast()) {
        // SAFETY: a pointer from outside the region is null or came from libc.
        None => unsafe { libc::free(block) },
        Some(units) => {
            if let Some(list) = arena.free.get(units) {
                // SAFETY: the block is dead, aligned, and at least a pointer long.
                unsafe { block.cast::<*mut u8>().write(list.replace(block.cast())) }
            }
        }
    });
}
