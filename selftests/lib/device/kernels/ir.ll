; SPDX-License-Identifier: MIT
; All that the manual offers to IR, declared with no attributes.

declare i64 @__accel_thread_index(i32)
declare i64 @__accel_block_index(i32)
declare i64 @__accel_block_size(i32)
declare i64 @__accel_grid_size(i32)
declare i64 @__accel_block_origin(i32)
declare i64 @__accel_global_size(i32)
declare i64 @__accel_global_offset(i32)
declare i64 @__accel_thread_rank()
declare i64 @__accel_dynamic_shared_size()
declare void @accel_block_barrier()
declare i32 @accel_block_barrier_count(i1)
declare void @accel_warp_barrier(i32)
declare i32 @accel_warp_ballot(i32, i1)
declare i64 @__accel_shuffle(i32, i64, i32)
declare i32 @accel_warp_active_mask()
declare void @accel_yield()
declare i32 @printf(ptr, ...)
declare i32 @personality(...)

@fixed = internal addrspace(3) global [64 x i64] undef
@dynamic = external addrspace(3) global [0 x i64]
@in_vmem = thread_local global i64 11
@in_memory = addrspace(1) global i64 13
@format = private constant [32 x i8] c"%ld %ld %g %ld %ld %ld %ld %ld\0A\00"

define internal void @put(ptr %out, i64 %row, i64 %column, i64 %value) {
  %slot = getelementptr [8 x i64], ptr %out, i64 %row, i64 %column
  store i64 %value, ptr %slot
  ret void
}

define internal void @put_word(ptr %out, i64 %row, i64 %column, i32 %value) {
  %wide = zext i32 %value to i64
  call void @put(ptr %out, i64 %row, i64 %column, i64 %wide)
  ret void
}

; Each thread takes a row, after the row that counts them.
define void @indices(ptr %out, i32 %axis) "accel-kernel" {
  %taken = atomicrmw add ptr %out, i64 1 monotonic
  %row = add i64 %taken, 1
  %thread = call i64 @__accel_thread_index(i32 %axis)
  %block = call i64 @__accel_block_index(i32 %axis)
  %block_size = call i64 @__accel_block_size(i32 %axis)
  %grid_size = call i64 @__accel_grid_size(i32 %axis)
  %origin = call i64 @__accel_block_origin(i32 %axis)
  %global_size = call i64 @__accel_global_size(i32 %axis)
  %offset = call i64 @__accel_global_offset(i32 %axis)
  %rank = call i64 @__accel_thread_rank()
  call void @put(ptr %out, i64 %row, i64 0, i64 %thread)
  call void @put(ptr %out, i64 %row, i64 1, i64 %block)
  call void @put(ptr %out, i64 %row, i64 2, i64 %block_size)
  call void @put(ptr %out, i64 %row, i64 3, i64 %grid_size)
  call void @put(ptr %out, i64 %row, i64 4, i64 %origin)
  call void @put(ptr %out, i64 %row, i64 5, i64 %global_size)
  call void @put(ptr %out, i64 %row, i64 6, i64 %offset)
  call void @put(ptr %out, i64 %row, i64 7, i64 %rank)
  ret void
}

; For 64 threads. The votes and masks are cut from wider values, whose other bits must not count.
define void @meet(ptr %out, i64 %wide_mask) "accel-kernel" personality ptr @personality {
entry:
  %rank = call i64 @__accel_thread_rank()
  %mask = trunc i64 %wide_mask to i32
  %is_odd = trunc i64 %rank to i1
  %next = xor i64 %rank, 1
  %opposite = sub i64 63, %rank
  %triple = mul i64 %rank, 3

  %own_fixed = getelementptr i64, ptr addrspace(3) @fixed, i64 %rank
  %own_dynamic = getelementptr i64, ptr addrspace(3) @dynamic, i64 %rank
  store i64 %rank, ptr addrspace(3) %own_fixed
  store i64 %triple, ptr addrspace(3) %own_dynamic
  call void @accel_warp_barrier(i32 %mask)
  %next_fixed = getelementptr i64, ptr addrspacecast (ptr addrspace(3) @fixed to ptr), i64 %next
  %from_warp = load i64, ptr %next_fixed
  call void @put(ptr %out, i64 %rank, i64 0, i64 %from_warp)
  invoke void @accel_block_barrier() to label %met unwind label %thrown

thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception

met:
  %opposite_dynamic = getelementptr i64, ptr addrspace(3) @dynamic, i64 %opposite
  %from_block = load i64, ptr addrspace(3) %opposite_dynamic
  call void @put(ptr %out, i64 %rank, i64 1, i64 %from_block)

  %count = call i32 @accel_block_barrier_count(i1 %is_odd)
  call void @put_word(ptr %out, i64 %rank, i64 2, i32 %count)
  %ballot = call i32 @accel_warp_ballot(i32 %mask, i1 %is_odd)
  call void @put_word(ptr %out, i64 %rank, i64 3, i32 %ballot)
  %shuffled = call i64 @__accel_shuffle(i32 %mask, i64 %triple, i32 5)
  call void @put(ptr %out, i64 %rank, i64 4, i64 %shuffled)
  %size = call i64 @__accel_dynamic_shared_size()
  call void @put(ptr %out, i64 %rank, i64 5, i64 %size)
  call void @accel_yield()
  br i1 %is_odd, label %odd, label %done

odd:
  %active = call i32 @accel_warp_active_mask()
  call void @put_word(ptr %out, i64 %rank, i64 6, i32 %active)
  %unshuffled = call i64 @__accel_shuffle(i32 %active, i64 %triple, i32 0)
  call void @put(ptr %out, i64 %rank, i64 7, i64 %unshuffled)
  br label %done

done:
  ret void
}

define void @print(ptr addrspace(1) %in, i1 %flag, i16 %short, float %real,
                   ptr byval({ i8, i64 }) %pair, <2 x i64> %vector) "accel-kernel" {
  %a = zext i1 %flag to i64
  %b = sext i16 %short to i64
  %c = fpext float %real to double
  %member = getelementptr { i8, i64 }, ptr %pair, i64 0, i32 1
  %d = load i64, ptr %member
  %e = extractelement <2 x i64> %vector, i32 1
  %f = load i64, ptr addrspace(1) %in
  %g = load i64, ptr @in_vmem
  %h = load i64, ptr addrspace(1) @in_memory
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, double %c, i64 %d, i64 %e,
                              i64 %f, i64 %g, i64 %h)
  ret void
}
