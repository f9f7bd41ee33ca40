module {
  func.func @round_trip(%arg0: tensor<?x4xf32>) -> tensor<?x4xf32> {
    return %arg0 : tensor<?x4xf32>
  }
  func.func @round_trip_of_several(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.subi %arg1, %arg0 : i32
    return %0 : i32
  }
  func.func @same_types(%arg0: i32, %arg1: f32) -> (i32, f32) {
    return %arg0, %arg1 : i32, f32
  }
}
