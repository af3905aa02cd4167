# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Makes the changes that accel-vm needs to virtiofsd 1.13's source, in the current directory.

# mend FILE SED_SCRIPT
mend() {
	sed -i.before "$2" "$1"
	if cmp -s "$1" "$1.before"; then
		echo "cannot mend virtiofsd: nothing in $1 matches $2" >&2
		exit 1
	fi
}

# With --cache=never, every write would bypass the guest's page cache, and writing back a mapped page
# could then undo it. Only a file that is opened to append must bypass the cache, which splits a
# write at a page's end: another machine's append could land in between.
cp "$(dirname "${BASH_SOURCE[0]}")/virtiofsd-page-cache.rs" src/passthrough/page_cache.rs
server=src/passthrough/mod.rs
appends='flags \& libc::O_APPEND as u32 != 0'
mend $server 's/^pub mod mount_fd;/& mod page_cache;/'
mend $server "s/let mut flags = flags & !(libc::O_APPEND/let appends = $appends; &/"
mend $server '/CachePolicy::Never => opts.set($/,/),$/s/flags & (libc::O_DIRECTORY.*/{ page_cache::open(inode, handle); appends },/'
mend $server "s/\(CachePolicy::Never => opts\) |= \(OpenOptions::DIRECT_IO\)/\1.set(\2, { page_cache::open(entry.inode, handle); $appends })/"
mend $server '/fn do_release/,/^    }/s/e.remove();/& page_cache::release(inode, handle);/'

# Writing back a mapped page must not undo an append. Only direct I/O names a lock's owner.
mend $server 's/^ *w.read_from_file_at(f.get_file(), size as usize, offset)$/&.inspect(|\&count| if _lock_owner.is_none() { page_cache::note_fill(inode, offset, count) })/'
mend $server 's/^ *r.write_to_file_at(f.get_file(), size as usize, offset, flags)$/if delayed_write { return page_cache::write_back(inode, \&mut r, f.get_file(), offset, size as usize); } &.inspect(|\&count| if _lock_owner.is_none() { page_cache::note_write(inode, offset, count) })/'
mend src/seccomp.rs 's/\(allow_syscall!(ctx, libc::SYS_\)pread64);/& \1memfd_create);/'

# A write that fails part way must report the part that is in the file.
mend src/server.rs 's/\(let written = \)\(self.0.write_to_file_at(f, count, off, flags)\)?;/\1match \2 { Err(_) if off > start => break, result => result? };/'

# If O_TRUNC is part of the open request, Linux does not hold back the writing of mapped pages, and
# one can land after the truncation. As a request of its own, it must not need the right to read.
mend src/server.rs '/^ *| FsOptions::ATOMIC_O_TRUNC$/d'
mend $server 's/\(open_file(libc::O_NONBLOCK | libc::O_\)RDWR/\1WRONLY/'

# To create a file in a directory of a supplementary group, it calls setgroups(), which needs root.
# Without root, it has the caller's groups already.
mend src/passthrough/credentials.rs \
	's/^\( *sup_gid\),$/\1: sup_gid.filter(|_| unsafe { libc::geteuid() } == 0),/'
