// Atoms that cancel lie in the class of 0, which no rule may take apart.
#map = affine_map<(d0, d1) -> (0, 0)>
#map1 = affine_map<(d0) -> (d0, d0)>
#map2 = affine_map<(d0) -> ((d0 ceildiv 4) floordiv 2 + d0 - 1, (-d0 + 4) * 4 + (d0 * 4) mod 3, (d0 ceildiv 4) floordiv 2 + d0)>
#map3 = affine_map<(d0, d1)[s0] -> (d0 + (d0 - s0) mod 4, d0 + (d0 - s0) mod 4 - 1)>
#map4 = affine_map<(d0, d1) -> (d0 ceildiv 2 + d0)>
#map5 = affine_map<(d0) -> (d0 mod 2)>
#map6 = affine_map<(d0) -> (d0 floordiv 4)>
#map7 = affine_map<(d0, d1)[s0] -> (0)>
#map8 = affine_map<(d0, d1) -> ((d1 + 3) mod 2, (d0 + d1) * -2)>
#map9 = affine_map<(d0) -> (32, d0 floordiv 4)>
#set = affine_set<(d0) : (d0 == 0)>
#set1 = affine_set<(d0) : (2 >= 0)>
#set2 = affine_set<(d0) : ((d0 * 2) floordiv 4 >= 0)>
#set3 = affine_set<(d0) : (0 == 0)>
module {
  func.func @main(%arg0: index, %arg1: index, %arg2: index, %arg3: tensor<3x3xf32>, %arg4: tensor<3x3xf32>, %arg5: i1, %arg6: index) -> (index, index, index, index, index, index) {
    %0 = affine.max #map(%arg0, %arg0)
    %1 = affine.min #map1(%0)
    %c2 = arith.constant 2 : index
    %2 = affine.max #map2(%c2)
    %3 = affine.max #map3(%2, %0)[%arg1]
    %c1 = arith.constant 1 : index
    %4:2 = affine.if #set(%c1) -> (index, index) {
      %10:3 = affine.delinearize_index %3 into (3, 3) : index, index, index
      %11 = affine.linearize_index [%10#0, %10#1, %10#2] by (3, 3) : index
      %12 = arith.ori %3, %11 : index
      %13 = arith.ori %2, %11 : index
      affine.yield %12, %13 : index, index
    } else {
      %c1_0 = arith.constant 1 : index
      %c0_1 = arith.constant 0 : index
      %c-1 = arith.constant -1 : index
      %10 = arith.cmpi ule, %c0_1, %c-1 : index
      %11 = affine.apply #map4(%arg1, %3)
      affine.yield %11, %11 : index, index
    }
    %c5 = arith.constant 5 : index
    %5:2 = affine.delinearize_index %c5 into (1) : index, index
    %6 = affine.linearize_index [%5#0, %5#1] by (1) : index
    %c0 = arith.constant 0 : index
    %7:2 = affine.if #set1(%c0) -> (index, index) {
      affine.yield %6, %3 : index, index
    } else {
      %10 = affine.apply #map5(%6)
      %11 = affine.if #set2(%arg2) -> index {
        %c-2 = arith.constant -2 : index
        %c1_1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        %12 = scf.for %arg7 = %c-2 to %c1_1 step %c3 iter_args(%arg8 = %arg3) -> (tensor<3x3xf32>) {
          scf.yield %arg4 : tensor<3x3xf32>
        }
        affine.yield %10 : index
      } else {
        %c-2 = arith.constant -2 : index
        %c4_1 = arith.constant 4 : index
        %c4_2 = arith.constant 4 : index
        %c8 = arith.constant 8 : index
        %c3 = arith.constant 3 : index
        %12 = arith.remui %c8, %c3 : index
        %13 = affine.linearize_index [%c-2, %c4_1, %c4_2, %12] by (6, 6, 3) : index
        %c1_3 = arith.constant 1 : index
        %14 = affine.apply #map6(%c1_3)
        %c0_4 = arith.constant 0 : index
        %c5_5 = arith.constant 5 : index
        %c6 = arith.constant 6 : index
        %15 = arith.remui %c5_5, %c6 : index
        %16 = affine.linearize_index disjoint [%14, %c0_4, %15] by (3, 6) : index
        %17 = arith.ori %10, %5#1 : index
        affine.yield %17 : index
      }
      %c2_0 = arith.constant 2 : index
      affine.yield %6, %c2_0 : index, index
    }
    %c4 = arith.constant 4 : index
    %8:2 = affine.if #set3(%c4) -> (index, index) {
      %c0_0 = arith.constant 0 : index
      %c0_1 = arith.constant 0 : index
      %10 = arith.cmpi ugt, %7#1, %c0_1 : index
      %c0_2 = arith.constant 0 : index
      %c0_3 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %11:3 = scf.for %arg7 = %c0_2 to %c0_3 step %c3 iter_args(%arg8 = %10, %arg9 = %arg5, %arg10 = %10) -> (i1, i1, i1) {
        %c2_4 = arith.constant 2 : index
        %13 = affine.apply #map7(%arg7, %c2_4)[%arg6]
        %14 = arith.xori %arg8, %arg10 : i1
        %15 = arith.subi %arg9, %14 : i1
        %16 = arith.subi %arg10, %arg9 : i1
        scf.yield %14, %15, %16 : i1, i1, i1
      }
      %12 = affine.max #map8(%arg0, %7#1)
      %c-2 = arith.constant -2 : index
      affine.yield %c-2, %12 : index, index
    } else {
      %c9223372036854775807 = arith.constant 9223372036854775807 : index
      %c3 = arith.constant 3 : index
      %10 = affine.linearize_index [%c9223372036854775807, %c3] by (6) : index
      affine.yield %arg1, %4#1 : index, index
    }
    %9 = affine.min #map9(%4#1)
    return %1, %4#0, %7#0, %8#0, %8#1, %9 : index, index, index, index, index, index
  }
}
