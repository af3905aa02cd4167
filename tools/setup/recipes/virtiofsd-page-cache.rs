// SPDX-License-Identifier: MIT
//! Keeps a guest's page cache from undoing appends that bypass it.
//!
//! Linux pads a file's cached last page with zeroes. An append by the host, or through a handle
//! with direct I/O, can leave that padding in place of its data.

use crate::filesystem::ZeroCopyReader;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::os::unix::{fs::FileExt, io::FromRawFd};
use std::sync::Mutex;

const PAGE: u64 = 4096;

#[derive(Default)]
struct OpenFile {
    handles: BTreeSet<u64>,
    /// By page number, which of a page's bytes are padding.
    padding: BTreeMap<u64, Vec<bool>>,
}

/// By inode. A mapping keeps its handle open, and each open empties the guest's cache.
static FILES: Mutex<BTreeMap<u64, OpenFile>> = Mutex::new(BTreeMap::new());

pub fn open(inode: u64, handle: u64) {
    FILES.lock().unwrap().entry(inode).or_default().handles.insert(handle);
}

pub fn release(inode: u64, handle: u64) {
    let mut files = FILES.lock().unwrap();

    if let Some(file) = files.get_mut(&inode) {
        file.handles.remove(&handle);
        if file.handles.is_empty() {
            files.remove(&inode);
        }
    }
}

/// After a read into the cache, which got `count` bytes.
pub fn note_fill(inode: u64, offset: u64, count: usize) {
    let end = offset + count as u64;

    if let Some(file) = FILES.lock().unwrap().get_mut(&inode) {
        for page in offset / PAGE..end / PAGE {
            file.padding.remove(&page);
        }
        if end % PAGE != 0 {
            let padding = (0..PAGE).map(|byte| byte >= end % PAGE).collect();

            file.padding.insert(end / PAGE, padding);
        }
    }
}

/// After a write that also went into the cache.
pub fn note_write(inode: u64, offset: u64, count: usize) {
    let end = offset + count as u64;

    if let Some(file) = FILES.lock().unwrap().get_mut(&inode) {
        for (page, padding) in file.padding.range_mut(offset / PAGE..=end / PAGE) {
            for byte in offset.max(page * PAGE)..end.min((page + 1) * PAGE) {
                padding[(byte % PAGE) as usize] = false;
            }
        }
    }
}

/// Linux ignores a short count for a mapping's pages, so this goes on until it has the error.
fn write_all(request: &mut impl ZeroCopyReader, target: &File, offset: u64, size: usize) -> io::Result<usize> {
    let mut done = 0;

    while done < size {
        match request.write_to_file_at(target, size - done, offset + done as u64, None)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            count => done += count,
        }
    }
    Ok(size)
}

/// A request's data can only be written to a file.
fn take_data(request: &mut impl ZeroCopyReader, size: usize) -> io::Result<Vec<u8>> {
    // SAFETY: The name ends with a NUL.
    let fd = unsafe { libc::memfd_create(b"pages\0".as_ptr().cast(), libc::MFD_CLOEXEC) };
    if fd < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: Nothing else owns the descriptor.
    let scratch = unsafe { File::from_raw_fd(fd) };
    let mut data = vec![0; size];

    write_all(request, &scratch, 0, size)?;
    scratch.read_exact_at(&mut data, 0)?;
    Ok(data)
}

/// Writes a mapping's pages, except for the padding that nothing has been stored in.
pub fn write_back(
    inode: u64,
    request: &mut impl ZeroCopyReader,
    target: &File,
    offset: u64,
    size: usize,
) -> io::Result<usize> {
    let mut files = FILES.lock().unwrap();
    let pages = offset / PAGE..(offset + size as u64).div_ceil(PAGE);
    let end = offset + size as u64;

    // This request ends at the size that the guest knows, and it may have zeroed the page's rest.
    if let Some(file) = files.get_mut(&inode).filter(|_| end % PAGE != 0) {
        let padding = file.padding.entry(end / PAGE).or_insert_with(|| vec![false; PAGE as usize]);

        padding[(end % PAGE) as usize..].fill(true);
    }
    let Some(file) = files
        .get_mut(&inode)
        .filter(|file| file.padding.range(pages.clone()).next().is_some())
    else {
        return write_all(request, target, offset, size);
    };
    let data = take_data(request, size)?;
    let mut start = 0;

    for (page, padding) in file.padding.range_mut(pages) {
        for byte in offset.max(page * PAGE)..end.min((page + 1) * PAGE) {
            let index = (byte - offset) as usize;
            let is_padding = &mut padding[(byte % PAGE) as usize];

            *is_padding &= data[index] == 0;
            if *is_padding {
                target.write_all_at(&data[start..index], offset + start as u64)?;
                start = index + 1;
            }
        }
    }
    target.write_all_at(&data[start..], offset + start as u64)?;
    Ok(size)
}
