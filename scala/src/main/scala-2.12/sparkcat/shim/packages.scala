package sparkcat

// So that no file of the common source needs an import for them.
package object aggregation extends shim.ScalaLine
package object folds extends shim.ScalaLine
package object history extends shim.ScalaLine
package object keys extends shim.ScalaLine
package object lookup extends shim.ScalaLine
package object model extends shim.ScalaLine
package object params extends shim.ScalaLine
package object plan extends shim.ScalaLine
package object report extends shim.ScalaLine
package object scan extends shim.ScalaLine
package object stage extends shim.ScalaLine
package object statistics extends shim.ScalaLine
package object storage extends shim.ScalaLine
package object tabular extends shim.ScalaLine
package object util extends shim.ScalaLine
