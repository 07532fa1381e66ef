// A tile is some queries of one head, against all the keys that they see.
//
//   QUERIES   in a tile
//   KEYS      in a block
//   CAUSAL    whether a query sees only the keys up to its own place
typedef struct {
  uint head, first;  // `first` is a query of that head
  uint blocks;       // of keys
} Tile;

FUNCTION uint tiles_in(uint length) { return (length + QUERIES - 1) / QUERIES; }
FUNCTION int keys_seen_by(uint query, uint length) { return CAUSAL ? min(query + 1, length) : length; }

FUNCTION Tile tile_at(uint head, uint index, uint length) {
  const uint first = index * QUERIES;
  const Tile tile = {head, first, ((uint)keys_seen_by(first + QUERIES - 1, length) + KEYS - 1) / KEYS};
  return tile;
}

// With a group for each tile, a head's longest start first.
FUNCTION Tile tile_of_group(uint length) {
  const uint tiles = tiles_in(length), group = get_group_id(0);
  return tile_at(group / tiles, tiles - 1 - group % tiles, length);
}
