val sparkVersion = "4.0.5"
val wheelJar = taskKey[Unit]("Puts the jar where the Python package looks for it")

name := "sparkcat"
organization := "sparkcat"
version := IO.read(file("python/sparkcat/_version.py")).split('"')(1)
scalaVersion := "2.13.16"
sourceDirectory := baseDirectory.value / "scala" / "src"

scalacOptions ++= Seq("-release:17", "-deprecation", "-feature", "-Xlint", "-Werror")
// A forwarder would hide the return type of a trait's setter from Java.
scalacOptions += "-Xmixin-force-forwarders:false"
javacOptions ++= Seq("--release", "17")
Compile / packageDoc / publishArtifact := false

libraryDependencies ++= Seq(
  "org.apache.spark" %% "spark-mllib" % sparkVersion % Provided,
  "org.scalatest" %% "scalatest-funsuite" % "3.2.20" % Test,
  "org.scalatest" %% "scalatest-shouldmatchers" % "3.2.20" % Test
)

Compile / sourceGenerators += Def.task {
  val source = (Compile / sourceManaged).value / "Build.scala"
  val text = s"""package sparkcat.shim
                |private[sparkcat] object Build { val version: String = "${version.value}" }
                |""".stripMargin
  if (!source.exists || IO.read(source) != text) IO.write(source, text)
  Seq(source)
}.taskValue

wheelJar := {
  val jar = (Compile / packageBin).value
  val folder = baseDirectory.value / "python" / "sparkcat" / "jars"
  IO.delete(folder)
  IO.copyFile(jar, folder / jar.getName)
}

Test / fork := true
Test / testOptions += Tests.Argument(TestFrameworks.ScalaTest, "-oD")
Test / javaOptions ++= Seq("-Xmx3g", "-XX:+UseParallelGC") ++
  Seq("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar")
    .map(name => s"--add-opens=java.base/$name=ALL-UNNAMED")
