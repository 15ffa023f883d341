//# import common/real
//# share Shape

// The size of a cell.
struct Shape {
    width: real2,
    inverse_width: real2,
}
