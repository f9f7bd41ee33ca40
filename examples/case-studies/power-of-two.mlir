// Brightness of 8-bit pixels, (77 r + 150 g + 29 b) / 256, and the row of a pixel in an image 640 wide.
func.func @brightness(%r: tensor<?xi32>, %g: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %c29 = arith.constant 29 : i32
  %c77 = arith.constant 77 : i32
  %c150 = arith.constant 150 : i32
  %c256 = arith.constant 256 : i32
  %gray = linalg.map ins(%r, %g, %b : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) outs(%r : tensor<?xi32>)
    (%x: i32, %y: i32, %z: i32, %old: i32) {
      %0 = arith.muli %x, %c77 : i32
      %1 = arith.muli %y, %c150 : i32
      %2 = arith.muli %z, %c29 : i32
      %3 = arith.addi %0, %1 : i32
      %4 = arith.addi %3, %2 : i32
      %5 = arith.divui %4, %c256 : i32
      linalg.yield %5 : i32
    }
  return %gray : tensor<?xi32>
}

func.func @row(%pixel: i64) -> i64 {
  %width = arith.constant 640 : i64
  %row = arith.divui %pixel, %width : i64
  return %row : i64
}
