// Defined if %x has at least 4 elements and %i lies in [0, 8).
// What an access gives under its guard is not what the same index gives elsewhere.
// has: tensor\.extract %inserted_slice
// at most: allocs 0
func.func @main(%d: tensor<8xi32>, %i: index, %a: i32) -> (i32, i32) {
  %c4 = arith.constant 4 : index
  %x = tensor.splat %a : tensor<4xi32>
  %y = tensor.insert_slice %x into %d[0] [4] [1] : tensor<4xi32> into tensor<8xi32>
  %half = tensor.extract_slice %y[0] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %fits = arith.cmpi ult, %i, %c4 : index
  %inside = scf.if %fits -> i32 {
    %e = tensor.extract %half[%i] : tensor<4xi32>
    scf.yield %e : i32
  } else {
    %zero = arith.constant 0 : i32
    scf.yield %zero : i32
  }
  %anywhere = tensor.extract %y[%i] : tensor<8xi32>
  return %inside, %anywhere : i32, i32
}

func.func @slice_of_slice(%d: tensor<8xi32>, %i: index, %a: i32) -> (tensor<1xi32>, tensor<1xi32>) {
  %c4 = arith.constant 4 : index
  %x = tensor.splat %a : tensor<4xi32>
  %y = tensor.insert_slice %x into %d[0] [4] [1] : tensor<4xi32> into tensor<8xi32>
  %half = tensor.extract_slice %y[0] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %fits = arith.cmpi ult, %i, %c4 : index
  %inside = scf.if %fits -> tensor<1xi32> {
    %e = tensor.extract_slice %half[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    scf.yield %e : tensor<1xi32>
  } else {
    %zero = arith.constant dense<0> : tensor<1xi32>
    scf.yield %zero : tensor<1xi32>
  }
  %anywhere = tensor.extract_slice %y[%i] [1] [1] : tensor<8xi32> to tensor<1xi32>
  return %inside, %anywhere : tensor<1xi32>, tensor<1xi32>
}

func.func @element_of_generate(%i: index) -> index {
  %c2 = arith.constant 2 : index
  %table = tensor.generate {
  ^bb0(%k: index):
    %m = arith.minsi %k, %c2 : index
    tensor.yield %m : index
  } : tensor<3xindex>
  %fits = arith.cmpi ule, %i, %c2 : index
  %r = scf.if %fits -> index {
    %e = tensor.extract %table[%i] : tensor<3xindex>
    scf.yield %e : index
  } else {
    %m = arith.minsi %i, %c2 : index
    scf.yield %m : index
  }
  return %r : index
}

func.func @slice_of_cast(%x: tensor<?xi32>, %a: i32) -> (tensor<4xi32>, tensor<6xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %is_four = arith.cmpi eq, %n, %c4 : index
  %r = scf.if %is_four -> tensor<4xi32> {
    %static = tensor.cast %x : tensor<?xi32> to tensor<4xi32>
    %all = tensor.extract_slice %static[0] [4] [1] : tensor<4xi32> to tensor<4xi32>
    scf.yield %all : tensor<4xi32>
  } else {
    %ones = arith.constant dense<1> : tensor<4xi32>
    scf.yield %ones : tensor<4xi32>
  }
  %start = tensor.extract_slice %x[0] [4] [1] : tensor<?xi32> to tensor<4xi32>
  %padded = tensor.pad %start low[1] high[1] {
  ^bb0(%k: index):
    tensor.yield %a : i32
  } : tensor<4xi32> to tensor<6xi32>
  return %r, %padded : tensor<4xi32>, tensor<6xi32>
}

// A tensor with no elements is filled with %a and with %b.
func.func @element_of_nothing(%a: i32, %b: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = tensor.splat %a[%c0] : tensor<?xi32>
  %d = tensor.splat %b : tensor<8xi32>
  %y = tensor.insert_slice %x into %d[0] [%c0] [1] : tensor<?xi32> into tensor<8xi32>
  %none = tensor.extract_slice %y[0] [%c0] [1] : tensor<8xi32> to tensor<?xi32>
  %n = tensor.dim %none, %c0 : tensor<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %a) -> i32 {
    %e = tensor.extract %none[%i] : tensor<?xi32>
    %t = arith.addi %s, %e : i32
    scf.yield %t : i32
  }
  return %sum, %b : i32, i32
}
