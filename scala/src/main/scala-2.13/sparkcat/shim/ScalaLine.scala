package sparkcat.shim

/** Scala 2.13 is the language of the source, and needs nothing added. */
private[sparkcat] trait ScalaLine
