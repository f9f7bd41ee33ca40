func.func @known_kernels() -> tensor<3xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 7.0]]> : tensor<3x2xf32>
  %z = arith.constant dense<0.0> : tensor<3xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%w : tensor<3x2xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %j = linalg.index 1 : index
    %k = arith.index_cast %j : index to i32
    %f = arith.sitofp %k : i32 to f32
    %y = math.fma %x, %f, %sum : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

func.func @known_moves() -> (tensor<2x2xi32>, tensor<7xi32>, tensor<4xi32>, tensor<4xf32>, tensor<2xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %w = arith.constant dense<[1, 2, 3, 5]> : tensor<4xi32>
  %x = tensor.extract %w[%c0] : tensor<4xi32>
  %pair = tensor.from_elements %x, %one : tensor<2xi32>
  %splat = tensor.splat %x : tensor<2xi32>
  %put = tensor.insert %one into %w[%c0] : tensor<4xi32>
  %half = tensor.extract_slice %w[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %all = tensor.insert_slice %half into %put[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
  %padded = tensor.pad %w low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %one : i32
  } : tensor<4xi32> to tensor<7xi32>
  %joined = tensor.concat dim(0) %pair, %half : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  %floats = tensor.bitcast %all : tensor<4xi32> to tensor<4xf32>
  %e = tensor.empty() : tensor<2x2xi32>
  %packed = linalg.pack %w inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<4xi32> -> tensor<2x2xi32>
  %square = tensor.expand_shape %joined [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %plain = linalg.unpack %square inner_dims_pos = [0] inner_tiles = [2] into %w : tensor<2x2xi32> -> tensor<4xi32>
  return %packed, %padded, %joined, %floats, %splat, %plain
      : tensor<2x2xi32>, tensor<7xi32>, tensor<4xi32>, tensor<4xf32>, tensor<2xi32>, tensor<4xi32>
}
