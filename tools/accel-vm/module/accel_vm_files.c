// SPDX-License-Identifier: GPL-2.0
/*
 * Makes virtiofs's files in accel-vm's guest safe to read while they grow.
 *
 * FUSE changes a file's size, its cached last page and the size that stat() reports in separate
 * steps. In between, a cached read() returns the page's padding as data, and a mapping ends before
 * the reported size. No server can prevent either, so this wraps FUSE's operations.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/pagemap.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uio.h>

/* The most that fits in one request at any alignment, and so the longest atomic append. */
#define MAX_TRANSFER (SZ_1M - PAGE_SIZE)

static DEFINE_RAW_SPINLOCK(wrap_lock);
static const struct file_operations *fuse_file_ops;
static const struct inode_operations *fuse_inode_ops;
/* The second marks a file that was opened with O_APPEND, whose writes bypass the page cache. */
static struct file_operations file_ops, appender_ops;
static struct inode_operations inode_ops;

static int coherent_getattr(struct mnt_idmap *idmap, const struct path *path, struct kstat *stat,
			    u32 mask, unsigned int flags)
{
	struct inode *inode = d_inode(path->dentry);
	int ret = fuse_inode_ops->getattr(idmap, path, stat, mask, flags);

	if (ret || stat->size <= i_size_read(inode))
		return ret;

	/*
	 * FUSE reported the server's size without applying it, because a write or another request
	 * overtook this one. After a try with no write, the inode's size is as new as this call.
	 */
	inode_lock_shared(inode);
	ret = fuse_inode_ops->getattr(idmap, path, stat, mask, flags);
	stat->size = min(stat->size, i_size_read(inode));
	inode_unlock_shared(inode);
	return ret;
}

static int refresh_size(struct file *file)
{
	struct kstat stat;

	return vfs_getattr(&file->f_path, &stat, STATX_SIZE, AT_STATX_SYNC_AS_STAT);
}

static ssize_t read_uncached(struct file *file, void *buffer, size_t size, loff_t pos)
{
	const struct kvec vec = { buffer, size };
	struct iov_iter iter;
	struct kiocb iocb;
	int ret;

	/* FUSE reads no further than the size that it last saw. */
	ret = pos + size > i_size_read(file_inode(file)) ? refresh_size(file) : 0;
	if (ret)
		return ret;
	/* Mapped stores go first. Their errors are for fsync() and close() to report. */
	if (!filemap_fdatawrite_range(file->f_mapping, pos, pos + size - 1))
		filemap_fdatawait_range_keep_errors(file->f_mapping, pos, pos + size - 1);

	init_sync_kiocb(&iocb, file);
	iocb.ki_pos = pos;
	iov_iter_kvec(&iter, ITER_DEST, &vec, 1, size);
	return file->f_mapping->a_ops->direct_IO(&iocb, &iter);
}

/*
 * Reads and appends bypass the page cache. Both go through a bounce buffer, because FUSE would pin
 * the caller's pages, and a driver's mapping has none.
 */
static ssize_t coherent_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	void *buffer __free(kvfree) = kvmalloc(min(iov_iter_count(to), MAX_TRANSFER), GFP_KERNEL);
	ssize_t total = 0;

	if (!buffer)
		return -ENOMEM;

	while (iov_iter_count(to)) {
		const size_t size = min(iov_iter_count(to), MAX_TRANSFER);
		const ssize_t got = read_uncached(iocb->ki_filp, buffer, size, iocb->ki_pos);
		size_t copied;

		if (got <= 0)
			return total ?: got;
		copied = copy_to_iter(buffer, got, to);
		iocb->ki_pos += copied;
		total += copied;
		if (copied < size)
			return total ?: -EFAULT;
	}
	return total;
}

static ssize_t append_buffer(struct kiocb *iocb, void *buffer, size_t size)
{
	const struct kvec vec = { buffer, size };
	struct iov_iter iter;
	ssize_t written;

	iov_iter_kvec(&iter, ITER_SOURCE, &vec, 1, size);
	written = fuse_file_ops->write_iter(iocb, &iter);
	/* A mapping may have cached the old last page again during the write. */
	if (written > 0)
		invalidate_inode_pages2_range(iocb->ki_filp->f_mapping,
					      (iocb->ki_pos - written) >> PAGE_SHIFT,
					      (iocb->ki_pos - 1) >> PAGE_SHIFT);
	return written;
}

static ssize_t append(struct kiocb *iocb, struct iov_iter *from)
{
	void *buffer __free(kvfree) = kvmalloc(min(iov_iter_count(from), MAX_TRANSFER), GFP_KERNEL);
	/* The position and the limit on a file's size both depend on the host's appends. */
	ssize_t total = buffer ? refresh_size(iocb->ki_filp) : -ENOMEM;

	if (!total)
		total = generic_write_checks(iocb, from);
	if (total <= 0)
		return total;

	for (total = 0; iov_iter_count(from);) {
		const size_t size = copy_from_iter(buffer, MAX_TRANSFER, from);
		const ssize_t written = size ? append_buffer(iocb, buffer, size) : -EFAULT;

		total += max_t(ssize_t, written, 0);
		if (written != size || !size) {
			iov_iter_revert(from, size - max_t(ssize_t, written, 0));
			return total ?: written;
		}
	}
	return total;
}

/*
 * The server appends only through a handle that was opened with O_APPEND, and still has it. After
 * F_SETFL, or with RWF_APPEND or RWF_NOAPPEND, a write needs a handle of the other kind.
 */
static struct file *get_file_for_write(struct file *file, bool appends)
{
	const int flags = (file->f_flags & ~O_APPEND) | (appends ? O_APPEND : 0);
	const bool opened_to_append = file->f_op == &appender_ops;
	struct file *other;

	if (flags == file->f_flags && appends == opened_to_append)
		return get_file(file);
	other = dentry_open(&file->f_path, flags, file->f_cred);
	/* A file that has been made read-only since has only the handle that it has. */
	return IS_ERR(other) ? get_file(file) : other;
}

static ssize_t coherent_write_iter(struct kiocb *iocb, struct iov_iter *from)
{
	const bool appends = iocb->ki_flags & IOCB_APPEND;
	struct file *file = get_file_for_write(iocb->ki_filp, appends);
	struct kiocb sync;
	ssize_t ret;

	kiocb_clone(&sync, iocb, file);
	ret = appends ? append(&sync, from) : fuse_file_ops->write_iter(&sync, from);
	iocb->ki_pos = sync.ki_pos;
	fput(file);
	return ret;
}

static int coherent_open(struct inode *inode, struct file *file)
{
	/* Both tables have the same owner, so its count stays right. */
	if (file->f_flags & O_APPEND)
		file->f_op = &appender_ops;
	return fuse_file_ops->open(inode, file);
}

/* Every virtiofs file has the same operations, so the first one shows what to wrap. */
static void wrap_operations(const struct inode *inode)
{
	fuse_file_ops = inode->i_fop;
	file_ops = *fuse_file_ops;
	file_ops.read_iter = coherent_read_iter;
	file_ops.write_iter = coherent_write_iter;
	file_ops.splice_read = copy_splice_read;
	file_ops.open = coherent_open;
	appender_ops = file_ops;

	fuse_inode_ops = inode->i_op;
	inode_ops = *fuse_inode_ops;
	inode_ops.getattr = coherent_getattr;
}

static int adopt_inode(struct kprobe *probe, struct pt_regs *regs)
{
	struct inode *inode = (struct inode *)regs_get_kernel_argument(regs, 0);

	/* The guest's init marks the file system whose files stay cached with lazytime. */
	if (S_ISREG(inode->i_mode) && !IS_DAX(inode) && !(inode->i_sb->s_flags & SB_LAZYTIME) &&
	    !strcmp(inode->i_sb->s_type->name, "virtiofs")) {
		raw_spin_lock(&wrap_lock);
		if (!fuse_file_ops)
			wrap_operations(inode);
		raw_spin_unlock(&wrap_lock);
		inode->i_fop = &file_ops;
		inode->i_op = &inode_ops;
	}
	return 0;
}

/* A file system calls this when it has set up an inode, and before anything else can use it. */
static struct kprobe new_inode_probe = {
	.symbol_name = "unlock_new_inode",
	.pre_handler = adopt_inode,
};

/* There is no exit, since inodes point into the module. */
static int __init accel_vm_files_init(void)
{
	return register_kprobe(&new_inode_probe);
}
module_init(accel_vm_files_init);

MODULE_DESCRIPTION("Coherent reads of growing virtiofs files, for accel-vm's guest");
MODULE_LICENSE("GPL");
