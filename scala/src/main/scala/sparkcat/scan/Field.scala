package sparkcat.scan

import org.apache.spark.sql.catalyst.expressions.{Expression, GetStructField, If, IsNull, Literal}
import org.apache.spark.sql.types.{BooleanType, DataType, StructType}
import org.apache.spark.sql.{Column, Dataset}

import sparkcat.shim.Spark

/**
 * A column or nested field, by position: no name is parsed twice or reaches generated code. A path
 * that ends at a struct stands for its presence: true, or null where the struct is null.
 */
private[sparkcat] final case class Field(path: Seq[Int], declared: DataType) {
  def dataType: DataType = if (declared.isInstanceOf[StructType]) BooleanType else declared

  def in(frame: Dataset[_]): Column = {
    val top: Expression = frame.queryExecution.analyzed.output(path.head)
    val value = path.tail.foldLeft(top)(GetStructField(_, _))
    Spark.column(
      if (dataType == declared) value
      else If(IsNull(value), Literal(null, BooleanType), Literal(true)))
  }
}
