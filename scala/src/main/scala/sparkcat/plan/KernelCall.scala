package sparkcat.plan

import java.util.function.{IntFunction, IntUnaryOperator, ObjIntConsumer, Supplier}

import org.apache.spark.ml.linalg.SQLDataTypes
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode, FalseLiteral}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.ColumnVector

import sparkcat.scan.Feed

/**
 * The one Catalyst expression of every stage: it feeds its children to a [[Kernel]].
 *
 * @param coded the children that are already their coder's answer
 */
private[sparkcat] final case class KernelCall(
    children: Seq[Expression],
    factory: KernelFactory,
    coded: Set[Int] = Set.empty)
    extends Expression {

  override def dataType: DataType = if (factory.givesVector) SQLDataTypes.VectorType else DoubleType
  override def nullable: Boolean = false
  override def stateful: Boolean = true
  override def prettyName: String = factory.name
  override protected def flatArguments: Iterator[Any] = children.iterator

  // Else Spark pushes a filter on the output below a join that removes the offending row.
  override lazy val throwable: Boolean = factory.canFail || children.exists(_.throwable)

  override protected def withNewChildrenInternal(replaced: IndexedSeq[Expression]): Expression =
    copy(children = replaced)

  def withCodes(codes: Map[Int, Expression]): KernelCall = KernelCall(
    children.zipWithIndex.map { case (child, i) => codes.getOrElse(i, child) },
    factory,
    coded ++ codes.keySet)

  @transient private lazy val interpreted = new KernelCall.Wiring(factory, children.map(_.dataType))

  override def eval(row: InternalRow): Any =
    interpreted.eval(children.iterator.map(_.eval(row)), coded)

  override protected def doGenCode(ctx: CodegenContext, ev: ExprCode): ExprCode = {
    import KernelCall._
    val source = ctx.addReferenceObj(
      "kernel",
      new WiringSource(factory, children.map(_.dataType)),
      "java.util.function.Supplier")

    def field(javaType: String, init: String): String = ctx.addMutableState(
      javaType,
      "sparkcat",
      name => s"$name = ($javaType) $init;",
      forceInline = ctx.currentVars != null)

    val wiring = field("java.util.function.IntFunction", s"$source.get()")
    def port(interface: String, index: Int): String =
      field(s"java.util.function.$interface", s"$wiring.apply($index)")
    lazy val codes = field("int[]", s"$wiring.apply($CodesPort)")
    lazy val nulls = port("IntUnaryOperator", NullsPort)

    val feeding = children.zipWithIndex.map { case (child, i) =>
      val input = child.genCode(ctx)
      input.code.toString.trim.replaceAll("\\s+", " ") match {
        case _ if coded(i) => s"${input.code}\n$codes[$i] = ${input.value};"
        // Spark has not read this value from its batch yet. Left there, it is not decoded at all
        // when its dictionary id is known.
        case VectorRead(vector, row) =>
          s"${port("ObjIntConsumer", 2 * i + 1)}.accept($vector, $row);"
        case _ =>
          val (interface, value) = child.dataType match {
            case BooleanType => ("LongToIntFunction", s"${input.value} ? 1L : 0L")
            case FloatType | DoubleType => ("DoubleToIntFunction", s"(double) ${input.value}")
            case _: StringType | _: DecimalType | BinaryType | NullType =>
              ("ToIntFunction", s"${input.value}")
            case _ => ("LongToIntFunction", s"(long) ${input.value}")
          }
          s"""${input.code}
             |$codes[$i] = ${input.isNull} ? $nulls.applyAsInt($i)
             |  : ${port(interface, 2 * i)}.applyAsInt($value);""".stripMargin
      }
    }
    val result =
      if (factory.givesVector)
        s"InternalRow ${ev.value} = (InternalRow) ${port("Supplier", ResultPort)}.get();"
      else s"double ${ev.value} = ${port("DoubleSupplier", ResultPort)}.getAsDouble();"
    val fed = ctx.splitExpressionsWithCurrentInputs(feeding, "sparkcatFeed")
    ev.copy(code = code"$fed\n$result", isNull = FalseLiteral)
  }
}

private object KernelCall {
  private final val ResultPort = -1
  private final val CodesPort = -2
  private final val NullsPort = -3

  /** The whole of the code with which Spark reads a row of a column vector, and nothing else. */
  private val VectorRead = {
    val nullCheck = """(?:boolean \w+ = \S+\.isNullAt\(\w+\); )?"""
    val read = """(columnartorow\w+(?:\[\d+\])?)\.get\w+\((columnartorow_rowIdx\w+)(?:, \d+)*\)"""
    s"""$nullCheck\\S+ \\w+ = (?:\\w+ \\? \\S+ : \\()?$read\\)?;""".r
  }

  private final class WiringSource(factory: KernelFactory, types: Seq[DataType])
      extends Supplier[AnyRef]
      with Serializable {
    override def get(): AnyRef = new Wiring(factory, types)
  }

  /** One kernel, with its parts offered by number: 2i and 2i + 1 take input i. */
  private final class Wiring(factory: KernelFactory, types: Seq[DataType])
      extends IntFunction[AnyRef] {
    private val kernel = factory.newKernel()
    private val feeds = types.lazyZip(kernel.coders).map(new Feed(_, _)).toArray

    override def apply(port: Int): AnyRef = port match {
      case ResultPort => kernel
      case CodesPort => kernel.codes
      case NullsPort => (i => kernel.coders(i).ofNull()): IntUnaryOperator
      case _ if port % 2 == 0 => kernel.coders(port / 2)
      case _ => new VectorPort(feeds(port / 2), kernel.codes, port / 2)
    }

    def eval(inputs: Iterator[Any], coded: Set[Int]): Any = {
      for ((value, i) <- inputs.zipWithIndex)
        kernel.codes(i) = if (coded(i)) value.asInstanceOf[Int] else feeds(i).fromValue(value)
      kernel match {
        case double: DoubleKernel => double.getAsDouble
        case vector: VectorKernel => vector.get()
      }
    }
  }

  private final class VectorPort(feed: Feed, codes: Array[Int], input: Int)
      extends ObjIntConsumer[ColumnVector] {
    override def accept(vector: ColumnVector, row: Int): Unit =
      codes(input) = feed.fromVector(vector, row)
  }
}
