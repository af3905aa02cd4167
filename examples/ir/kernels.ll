; SPDX-License-Identifier: MIT

declare i64 @__accel_thread_index(i32)
declare i64 @__accel_block_origin(i32)
declare i64 @__accel_shuffle(i32, i64, i32)
declare void @accel_block_barrier()

@warp_sums = internal addrspace(3) global [32 x i64] undef

; Every lane of a warp gets the sum of their values.
define internal i64 @sum_over_warp(i64 %value, i32 %lane) {
entry:
  br label %step

step:
  %distance = phi i32 [ 16, %entry ], [ %half, %step ]
  %mine = phi i64 [ %value, %entry ], [ %both, %step ]
  %partner = xor i32 %lane, %distance
  %theirs = call i64 @__accel_shuffle(i32 -1, i64 %mine, i32 %partner)
  %both = add i64 %mine, %theirs
  %half = lshr i32 %distance, 1
  %is_last = icmp eq i32 %half, 0
  br i1 %is_last, label %done, label %step

done:
  ret i64 %both
}

; Adds the values to the total. A block has 1024 threads, which are 32 warps.
define void @sum(ptr %values, i64 %count, ptr %total) "accel-kernel" {
entry:
  %thread = call i64 @__accel_thread_index(i32 0)
  %origin = call i64 @__accel_block_origin(i32 0)
  %index = add i64 %origin, %thread
  %warp = udiv i64 %thread, 32
  %wide_lane = urem i64 %thread, 32
  %lane = trunc i64 %wide_lane to i32
  %is_inside = icmp ult i64 %index, %count
  br i1 %is_inside, label %fetch, label %reduce

fetch:
  %address = getelementptr i64, ptr %values, i64 %index
  %fetched = load i64, ptr %address
  br label %reduce

reduce:
  %value = phi i64 [ 0, %entry ], [ %fetched, %fetch ]
  %warp_sum = call i64 @sum_over_warp(i64 %value, i32 %lane)
  %is_first_lane = icmp eq i32 %lane, 0
  br i1 %is_first_lane, label %share, label %meet

share:
  %own_slot = getelementptr i64, ptr addrspace(3) @warp_sums, i64 %warp
  store i64 %warp_sum, ptr addrspace(3) %own_slot
  br label %meet

meet:
  call void @accel_block_barrier()
  %is_first_warp = icmp eq i64 %warp, 0
  br i1 %is_first_warp, label %gather, label %done

gather:
  %slot = getelementptr i64, ptr addrspace(3) @warp_sums, i32 %lane
  %part = load i64, ptr addrspace(3) %slot
  %block_sum = call i64 @sum_over_warp(i64 %part, i32 %lane)
  br i1 %is_first_lane, label %report, label %done

report:
  %earlier = atomicrmw add ptr %total, i64 %block_sum monotonic
  br label %done

done:
  ret void
}
