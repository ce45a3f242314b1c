package sparkcat.internal

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.execution.datasources.LogicalRelation
import org.apache.spark.sql.execution.{FileSourceScanExec, ProjectExec, SparkPlan, SparkStrategy}
import org.apache.spark.sql.types.IntegerType

/**
 * Puts a [[BatchCodesExec]] between a columnar file scan and the [[KernelCall]]s that read it. It
 * only saves time: in any other plan, or in a session without it, the calls code each row.
 */
private[sparkcat] object BatchCodesStrategy extends SparkStrategy {
  private val LeftToSpark = TreeNodeTag[Unit]("sparkcat_left_to_spark")

  private final case class Wanted(key: Attribute, coder: CoderOf, code: Attribute)

  def install(session: SparkSession): Unit = session.experimental.synchronized {
    if (!session.experimental.extraStrategies.contains(this))
      session.experimental.extraStrategies :+= this
  }

  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case project: Project if applies(project) =>
      // Through all of the session's strategies, as Delta's is what removes deleted rows.
      val untouched = project.copy()
      untouched.setTagValue(LeftToSpark, ())
      val planned = SparkSession.active.sessionState.planner.plan(untouched).next()
      Seq(withBatchCodes(planned).getOrElse(planned))
    case _ => Nil
  }

  /** A columnar rule belongs to an accelerator, which has its own scans and batches. */
  private def applies(project: Project): Boolean =
    readsFiles(project.child) && project.getTagValue(LeftToSpark).isEmpty &&
      project.projectList.exists(_.exists(_.isInstanceOf[KernelCall])) &&
      SparkSession.getActiveSession.exists(_.sessionState.columnarRules.isEmpty)

  private def readsFiles(plan: LogicalPlan): Boolean = plan match {
    case _: Project | _: Filter => readsFiles(plan.children.head)
    case _ => plan.isInstanceOf[LogicalRelation] && !plan.isStreaming
  }

  private def withBatchCodes(plan: SparkPlan): Option[SparkPlan] = plan match {
    case project: ProjectExec =>
      val scanned = project.collectLeaves().head.outputSet
      val wanted = mutable.Buffer.empty[Wanted]

      def takingCodes(expression: Expression): Expression = expression match {
        case call: KernelCall =>
          val codes = call.children.zipWithIndex.collect {
            case (key: Attribute, i) if scanned.contains(key) && call.factory.isPure(i) =>
              val code = AttributeReference("code", IntegerType, nullable = false)()
              wanted += Wanted(key, CoderOf(call.factory, i), code)
              i -> code
          }
          call.withCodes(codes.toMap)
        // A branch that is not taken must not fail.
        case _: ConditionalExpression | _: Predicate => expression
        case _ => expression.mapChildren(takingCodes)
      }

      val columns = project.projectList.map(takingCodes(_).asInstanceOf[NamedExpression])
      if (wanted.isEmpty) None else projecting(columns, project.child, wanted.toSeq)
    case _ => None
  }

  /** `columns` of `plan`, which is made to give the codes and to drop what is no longer read. */
  private def projecting(
      columns: Seq[NamedExpression],
      plan: SparkPlan,
      wanted: Seq[Wanted]): Option[SparkPlan] = {
    val needed = AttributeSet(columns.flatMap(_.references))
    val codes = wanted.map(_.code)

    def coding(batches: SparkPlan): SparkPlan = BatchCodesExec(
      batches.output.filter(needed.contains) ++ codes,
      wanted.map(_.key),
      wanted.map(_.coder),
      batches)

    val child = plan match {
      case inner: ProjectExec =>
        val read = inner.projectList.filter(column => needed.contains(column.toAttribute))
        projecting(read ++ codes, inner.child, wanted)
      case files: FileSourceScanExec => Scan.inBatches(files).map(coding)
      case _ => None
    }
    child.map(ProjectExec(columns, _))
  }
}
