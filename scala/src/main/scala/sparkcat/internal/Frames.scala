package sparkcat.internal

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, Project}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.classic.{ClassicConversions, ColumnConversions}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{BooleanType, DataType, StructType}
import org.apache.spark.sql.{Column, DataFrame, Dataset}

/**
 * A column or nested field, by position: no name is parsed twice or reaches generated code. A path
 * that ends at a struct stands for its presence: true, or null where the struct is null.
 */
private[sparkcat] final case class Field(path: Seq[Int], declared: DataType) {
  def dataType: DataType = if (declared.isInstanceOf[StructType]) BooleanType else declared
}

/** Builds columns and frames from Catalyst's parts. */
private[sparkcat] object Frames {
  private val ConnectPlanId = TreeNodeTag[Long]("plan_id")

  def caseSensitive: Boolean = SQLConf.get.caseSensitiveAnalysis

  def timeZone: String = SQLConf.get.sessionLocalTimeZone

  /** An object that frames share when they differ only in their columns. */
  def rowsIdentity(frame: Dataset[_]): AnyRef =
    Iterator.iterate(plan(frame))(_.children.head).dropWhile(_.isInstanceOf[Project]).next()

  /** All columns, even those whose name is not unique. */
  def columns(frame: Dataset[_]): Seq[Column] = plan(frame).output.map(wrap)

  def column(frame: Dataset[_], field: Field): Column = {
    val top: Expression = plan(frame).output(field.path.head)
    val value = field.path.tail.foldLeft(top)(GetStructField(_, _))
    wrap(
      if (field.dataType == field.declared) value
      else If(IsNull(value), Literal(null, BooleanType), Literal(true)))
  }

  def call(frame: Dataset[_], factory: KernelFactory, inputs: Seq[Column]): Column = {
    BatchCodesStrategy.install(frame.queryExecution.sparkSession)
    wrap(KernelCall(inputs.map(ColumnConversions.expression), factory))
  }

  private[internal] def plan(frame: Dataset[_]): LogicalPlan = frame.queryExecution.analyzed

  private def wrap(expression: Expression): Column =
    ClassicConversions.ColumnConstructorExt(null).apply(expression)

  /** Gives the leading columns of `copy` the identity of `original`'s, so `original("x")` works. */
  private[internal] def relabel(copy: DataFrame, original: Dataset[_]): DataFrame = {
    val originals = plan(original).output
    val (leading, added) = plan(copy).output.splitAt(originals.size)
    val relabelled = leading.zip(originals).map { case (now, was) =>
      Alias(now, was.name)(was.exprId, was.qualifier, Some(was.metadata))
    }
    val result = copy.select((relabelled ++ added).map(wrap): _*)
    plan(original).getTagValue(ConnectPlanId).foreach(plan(result).setTagValue(ConnectPlanId, _))
    result
  }
}
