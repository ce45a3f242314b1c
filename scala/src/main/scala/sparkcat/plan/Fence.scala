package sparkcat.plan

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode, JavaCode}
import org.apache.spark.sql.catalyst.expressions.{Explode, LeafExpression}
import org.apache.spark.sql.catalyst.plans.logical.{Generate, LogicalPlan}
import org.apache.spark.sql.catalyst.util.{ArrayData, GenericArrayData}
import org.apache.spark.sql.functions.{col, explode, spark_partition_id}
import org.apache.spark.sql.types.{ArrayType, DataType, IntegerType}
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.shim.Spark

/**
 * Keeps a call that can fail on the rows of its frame.
 *
 * Spark moves an expression wherever its columns are to be had: below a limit, into a partition
 * filter, to the other side of a join. So the call also names a witness, a column that exists only
 * above the frame. One that is exploded from a one-element array lets the filters on all other
 * columns through to the source, which a nondeterministic one would not.
 */
private[sparkcat] object Fence {

  /** The frame with a witness as its last column. A continuous stream cannot explode. */
  def above(frame: Dataset[_]): DataFrame = {
    val witness =
      if (frame.isStreaming) spark_partition_id() else explode(Spark.column(OneWitness()))
    frame.select(col("*"), witness.as("sparkcat witness"))
  }

  def is(plan: LogicalPlan): Boolean = plan match {
    case generate: Generate => generate.generator == Explode(OneWitness())
    case _ => false
  }
}

/** An array of one element, which Spark cannot fold away. */
private final case class OneWitness() extends LeafExpression {
  override def dataType: DataType = ArrayType(IntegerType, containsNull = false)
  override def nullable: Boolean = false
  override def prettyName: String = "sparkcat_witness"
  override def eval(row: InternalRow): ArrayData = new GenericArrayData(Array[Any](0))

  override protected def doGenCode(ctx: CodegenContext, ev: ExprCode): ExprCode = {
    val array = ctx.addReferenceObj("witness", eval(null), classOf[ArrayData].getName)
    ExprCode.forNonNullValue(JavaCode.global(array, dataType))
  }
}
