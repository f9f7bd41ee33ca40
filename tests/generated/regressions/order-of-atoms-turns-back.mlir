func.func @main(%a: index, %b: index) -> (index,index,index) {
%c1 = arith.constant 1 : index
%v0 = affine.max affine_map<(d0,d1)->(d1, (d0 + d0))>(%a,%a)
%v1 = affine.max affine_map<(d0,d1)->(d1, (d0 floordiv 1), d0)>(%a,%v0)
%v2 = affine.min affine_map<(d0,d1)->(d0, (d0 + 4), d0)>(%a,%v1)
%v3 = arith.ceildivsi %v2, %c1 : index
return %v3, %v2, %v0 : index,index,index }
