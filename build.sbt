val wheelJar = taskKey[Unit]("Puts the jar where the Python package looks for it")
val scala212 = "2.12.21"
val scala213 = "2.13.18"

ThisBuild / organization := "sparkcat"
ThisBuild / version := IO.read(file("python/sparkcat/_version.py")).split('"')(1)

lazy val root = project
  .in(file("."))
  .aggregate(spark4, spark35_212, spark35_213)
  .settings(publish / skip := true)

lazy val spark4 = build("spark4", "sparkcat", "4", "4.0.0", "4.3.0", scala213)
lazy val spark35_212 =
  build("spark35_212", "sparkcat-spark-3.5", "3.5", "3.5.0", "3.5.10", scala212)
lazy val spark35_213 =
  build("spark35_213", "sparkcat-spark-3.5", "3.5", "3.5.0", "3.5.10", scala213)

/** A jar for a line of Spark, compiled against its first release. Tests run on its last, or on `-Dspark=`. */
def build(
    id: String,
    artifact: String,
    line: String,
    first: String,
    last: String,
    scala: String): Project =
  Project(id, file(s"target/$id")).settings(
    name := artifact,
    moduleName := artifact, // The default has no dots.
    scalaVersion := scala,
    sourceDirectory := (ThisBuild / baseDirectory).value / "scala" / "src",
    Compile / unmanagedSourceDirectories += sourceDirectory.value / "main" / s"spark-$line",
    scalacOptions ++= Seq("-release:11", "-deprecation", "-feature", "-Xfatal-warnings"),
    // Scala 2.12 takes what is private to a package for unused.
    scalacOptions += (if (scala == scala212) "-Xlint:-unused,_" else "-Xlint"),
    // A forwarder would hide the return type of a trait's setter from Java.
    scalacOptions += "-Xmixin-force-forwarders:false",
    javacOptions ++= Seq("--release", if (line == "4") "17" else "11"),
    Compile / packageDoc / publishArtifact := false,
    libraryDependencies ++= Seq(
      "org.apache.spark" %% "spark-mllib" % first % Provided,
      "org.apache.spark" %% "spark-mllib" % sys.props
        .get("spark")
        .filter(_.startsWith(line))
        .getOrElse(last) % Test,
      "org.scalatest" %% "scalatest-funsuite" % "3.2.20" % Test,
      "org.scalatest" %% "scalatest-shouldmatchers" % "3.2.20" % Test
    ),
    Compile / sourceGenerators += Def.task {
      val source = (Compile / sourceManaged).value / "Build.scala"
      val text = s"""package sparkcat.shim
                    |private[sparkcat] object Build {
                    |  val version: String = "${version.value}"
                    |  val sparkLine: String = "$line"
                    |}
                    |""".stripMargin
      if (!source.exists || IO.read(source) != text) IO.write(source, text)
      Seq(source)
    }.taskValue,
    wheelJar := {
      val jar = (Compile / packageBin).value
      val folder = (ThisBuild / baseDirectory).value / "python" / "sparkcat" / "jars"
      IO.delete((folder * s"${artifact}_${scalaBinaryVersion.value}-*.jar").get)
      IO.copyFile(jar, folder / jar.getName)
    },
    Test / fork := true,
    Test / baseDirectory := (ThisBuild / baseDirectory).value,
    Test / testOptions += Tests.Argument(TestFrameworks.ScalaTest, "-oD"),
    Test / javaOptions ++= Seq("-Xmx3g", "-XX:+UseParallelGC") ++
      Seq(
        "java.lang",
        "java.lang.invoke",
        "java.nio",
        "java.util",
        "sun.nio.ch",
        "sun.util.calendar")
        .map(name => s"--add-opens=java.base/$name=ALL-UNNAMED")
  )
