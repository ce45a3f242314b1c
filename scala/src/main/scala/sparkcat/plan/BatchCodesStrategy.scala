package sparkcat.plan

import scala.collection.mutable

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.datasources.LogicalRelation
import org.apache.spark.sql.execution.{FileSourceScanExec, ProjectExec, SparkPlan, SparkStrategy}
import org.apache.spark.sql.types.IntegerType

import sparkcat.scan.BatchFiles

/**
 * Puts a [[BatchCodesExec]] between a columnar file scan and the [[KernelCall]]s that read it. It
 * only saves time: in any other plan, or in a session without it, the calls code each row.
 */
private[sparkcat] object BatchCodesStrategy extends SparkStrategy {
  private val LeftToSpark = TreeNodeTag[Unit]("sparkcat_left_to_spark")

  private final case class Wanted(key: Attribute, coder: CoderOf, code: Attribute)

  /** By name, as a Connect session loads this class anew when it is given another jar. */
  def install(session: SparkSession): Unit = {
    val methods = session.sessionState.experimentalMethods
    methods.synchronized {
      if (!methods.extraStrategies.contains(this))
        methods.extraStrategies =
          methods.extraStrategies.filterNot(_.getClass.getName == getClass.getName) :+ this
    }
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

      // A code may be read for every row, so a call that Spark could skip must not fail by it.
      def takingCodes(everyRow: Boolean)(expression: Expression): Expression =
        expression.mapChildren(takingCodes(everyRow && readsAllChildren(expression))) match {
          case call: KernelCall if everyRow || !call.factory.canFail =>
            val codes = call.children.zipWithIndex.collect {
              case (key: Attribute, i) if scanned.contains(key) && call.factory.isPure(i) =>
                val code = AttributeReference("code", IntegerType, nullable = false)()
                wanted += Wanted(key, CoderOf(call.factory, i), code)
                i -> code
            }
            call.withCodes(codes.toMap)
          case other => other
        }

      val columns =
        project.projectList.map(takingCodes(everyRow = true)(_).asInstanceOf[NamedExpression])
      if (wanted.isEmpty) None else projecting(columns, project.child, wanted.toSeq)
    case _ => None
  }

  /** Among them all that VectorAssembler puts around its inputs. */
  private def readsAllChildren(expression: Expression): Boolean = expression match {
    case _: Alias | _: Cast | _: CreateNamedStruct | _: ScalaUDF | _: KernelCall => true
    case _ => false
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
      // Spark splits a bucketed table by size only where it knows every operator above the scan.
      case files: FileSourceScanExec if !files.bucketedScan => BatchFiles(files).map(coding)
      case _ => None
    }
    child.map(ProjectExec(columns, _))
  }
}
