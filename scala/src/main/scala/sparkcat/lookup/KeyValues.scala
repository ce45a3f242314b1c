package sparkcat.lookup

import sparkcat.keys.{Input, KeyIndex, Rekeying}

/** Gives each key of an index the first value that a row with that key would get. */
private[sparkcat] final class KeyValues private[lookup] (lookup: InputLookup, source: Input)
    extends Serializable {
  def apply(index: KeyIndex): Int => Double = {
    val coders = lookup.parts.map(new RowCoder(_, strict = true))
    val codes = new Rekeying(index, source, lookup.parts.map(_.part), coders)
    val rows = new ValueRows(lookup, Array.range(0, coders.size), lookup.keyType.isComposite)
    id => rows.values(rows(codes(id)) * rows.width)
  }
}
