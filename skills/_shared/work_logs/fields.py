"""The columns of a work log, and the names that they go by."""

FIELDS = {
    "date": (
        "date, work date, log date, entry date, spent on, start date, day, datum, 日期, "
        "工作日期, 填报日期, 记录日期, 时间",
        "date, 日期",
    ),
    "person": (
        "person, employee, employee name, staff, member, team member, user, user name, author, "
        "assignee, worker, who, full name, name, owner, mitarbeiter, 姓名, 人员, 员工, 员工姓名, "
        "人员姓名, 成员, 填报人, 执行人, 名字, 负责人, 人員, 員工",
        "employee, person, member, staff, 姓名, 人员, 员工",
    ),
    "team": (
        "team, team name, department, dept, group, squad, abteilung, 团队, 所属团队, 团队名称, "
        "部门, 所属部门, 小组, 组别, 组, 團隊, 部門",
        "team, department, 团队, 部门",
    ),
    "project": (
        "project, project name, project id, project code, projekt, 项目, 项目名称, 项目名, "
        "所属项目, 项目编号, 專案, 項目",
        "project, 项目, 專案",
    ),
    "hours": (
        "hours, hour, hrs, hours worked, work hours, worked hours, hours spent, logged hours, "
        "total hours, time spent, duration (decimal), duration, effort, minutes, stunden, 工时, "
        "小时, 小时数, 工时数, 工作时长, 工作小时, 时长, 耗时, 用时, 工時, 時數",
        "hours, hrs, duration, 工时, 时长, 工時",
    ),
    "detail": (
        "detail, details, description, work, work done, task, activity, summary, notes, note, "
        "comment, comments, beschreibung, 工作内容, 内容, 详情, 工作详情, 明细, 描述, 工作描述, "
        "说明, 任务, 备注, 工作內容, 內容",
        "description, details, 内容, 事项, 描述",
    ),
}
