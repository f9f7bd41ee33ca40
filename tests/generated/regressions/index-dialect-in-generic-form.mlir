// The bindings lack the index dialect, so its ops are written without loading it.
func.func @main(%x: index, %y: index) -> index {
  %r = "index.maxu"(%x, %y) : (index, index) -> index
  return %r : index
}
