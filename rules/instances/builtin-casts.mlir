func.func @round_trip(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = builtin.unrealized_conversion_cast %x : tensor<?x4xf32> to tensor<?x2x2xf32>
  %1 = builtin.unrealized_conversion_cast %0 : tensor<?x2x2xf32> to tensor<?x4xf32>
  return %1 : tensor<?x4xf32>
}

func.func @round_trip_of_several(%a: i32, %b: i32) -> i32 {
  %0:3 = builtin.unrealized_conversion_cast %a, %b : i32, i32 to i16, i16, f32
  %1:2 = builtin.unrealized_conversion_cast %0#0, %0#1, %0#2 : i16, i16, f32 to i32, i32
  %2 = arith.subi %1#1, %1#0 : i32
  return %2 : i32
}

func.func @same_types(%a: i32, %b: f32) -> (i32, f32) {
  %0:2 = builtin.unrealized_conversion_cast %a, %b : i32, f32 to i32, f32
  return %0#0, %0#1 : i32, f32
}
